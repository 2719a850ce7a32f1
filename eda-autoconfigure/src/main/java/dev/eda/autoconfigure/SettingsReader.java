package dev.eda.autoconfigure;

import static dev.eda.autoconfigure.Settings.mistake;
import static java.util.Objects.requireNonNullElse;

import dev.eda.EdaConfigurationException;
import dev.eda.EdaListener;
import dev.eda.Names;
import dev.eda.codec.JsonEventSerializer;
import dev.eda.deliver.CircuitBreaker;
import dev.eda.deliver.RetrySettings;
import dev.eda.engine.EngineSettings;
import dev.eda.listener.FlowControls;
import dev.eda.spi.FlowControl;
import dev.eda.spi.Mailbox;
import dev.eda.spi.PublishTarget;
import dev.eda.spi.Spelling;
import dev.eda.transport.Destination;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.core.env.Environment;
import org.springframework.util.StringUtils;
import org.springframework.util.unit.DataSize;

/** Checks the properties, and turns them into the engine's settings. Each error names the key and the remedy. */
final class SettingsReader {

    private final EdaProperties properties;
    private final Environment environment;
    private final ProviderNames providers;

    SettingsReader(EdaProperties properties, Environment environment, ProviderNames providers) {
        this.properties = properties;
        this.environment = environment;
        this.providers = providers;
    }

    static JsonEventSerializer.Format format(EdaProperties properties) {
        return switch (Settings.word(properties.serializationFormat()).replaceAll("[-_ ]", "")) {
            case "json" -> JsonEventSerializer.Format.JSON;
            case "cloudevents" -> JsonEventSerializer.Format.CLOUDEVENTS;
            default ->
                throw mistake(
                        "eda.serialization-format",
                        properties.serializationFormat(),
                        "Use json or cloudevents. For a format of your own, remove the property and declare an EventSerializer bean.");
        };
    }

    /** From a listener's id to the limits under {@code eda.listeners.<id>}. */
    static Function<String, FlowControl> flowControls(Environment environment) {
        Map<String, FlowControl> byId = new HashMap<>();
        Keys.sections(Keys.LISTENERS, EdaProperties.ListenerProperties.class, environment)
                .forEach((id, given) -> {
                    try {
                        byId.putIfAbsent(
                                Spelling.relaxed(id),
                                FlowControls.read(
                                        given.timeout(),
                                        given.concurrency(),
                                        given.rate(),
                                        given.tenantRate(),
                                        given.debounce(),
                                        given.maxBatch(),
                                        given.maxWait(),
                                        given.shareCommit()));
                    } catch (IllegalArgumentException e) {
                        throw new EdaConfigurationException(
                                "A property under eda.listeners." + id + " can't be used.", e.getMessage() + ".");
                    }
                });
        return id ->
                byId.isEmpty() ? FlowControl.DEFAULTS : byId.getOrDefault(Spelling.relaxed(id), FlowControl.DEFAULTS);
    }

    EngineSettings read(FormatNames formats) {
        String application = name("spring.application.name", environment.getProperty("spring.application.name"));
        String ownGroup = name("eda.group", properties.group());
        String group = ownGroup != null ? ownGroup : application;
        String named = providers.resolve("eda.provider", properties.provider());
        String provider = requireNonNullElse(named, providers.byDefault());
        Map<String, Destination> destinations = new DestinationsReader(providers, formats, provider).read(environment);
        // The mailboxes' provider is set by a module, and says nothing of what the application wants.
        if (named == null
                && destinations.entrySet().stream()
                        .noneMatch(entry -> entry.getValue().provider() != null
                                && !entry.getKey().equals(Mailbox.ROOT))) {
            providers.refuseUnusedBrokers();
        }
        String sender = application != null ? application : requireNonNullElse(group, "application");
        EngineSettings settings = new EngineSettings(
                namespace(),
                sender,
                sender,
                group,
                new EngineSettings.Succession(
                        properties.formerGroups().stream()
                                .map(former -> name("eda.former-groups", former))
                                .filter(Objects::nonNull)
                                .toList(),
                        requireNonNullElse(properties.start(), EdaListener.Start.UNSET)),
                provider,
                destinations,
                retries(),
                new CircuitBreaker.Settings(
                        atLeast(
                                0,
                                "eda.circuit-breaker.failures",
                                properties.circuitBreaker().failures()),
                        positiveDuration(
                                "eda.circuit-breaker.probe-interval",
                                properties.circuitBreaker().probeInterval())),
                properties.consumers().enabled(),
                properties.deadLetters().enabled(),
                limits(),
                new EngineSettings.Brokers(
                        properties.createDestinations(),
                        properties.leaveBacklogOn().stream().map(Settings::word).collect(Collectors.toSet())));
        checkCombination(settings);
        return settings;
    }

    private static void checkCombination(EngineSettings settings) {
        for (String provider : settings.providersInUse()) {
            boolean durable = !EngineSettings.isInProcess(provider);
            if (durable && settings.group() == null) {
                throw new EdaConfigurationException(
                        "The provider '" + provider
                                + "' remembers how far a group has read, and this application's group has no name.",
                        "Set spring.application.name or eda.group, and keep it the same from then on.");
            }
            if (durable && !settings.deadLettersEnabled()) {
                throw mistake(
                        "eda.dead-letters.enabled",
                        false,
                        "Remove it: on '" + provider + "' a failed event would be lost.");
            }
            if (!durable && !settings.consumersEnabled()) {
                throw mistake(
                        "eda.consumers.enabled",
                        false,
                        "Remove it: no other instance can get events from '" + provider + "'.");
            }
        }
    }

    private String namespace() {
        String namespace = properties.namespace().strip();
        if (!namespace.matches("[A-Za-z0-9._-]{1,100}")) {
            throw mistake("eda.namespace", namespace, "Use up to 100 letters, digits, dots, dashes and underscores.");
        }
        return namespace;
    }

    private RetrySettings retries() {
        Map<String, RetrySettings.Overrides> overrides = new HashMap<>();
        Keys.sections(Keys.LISTENERS, EdaProperties.ListenerProperties.class, environment)
                .forEach((id, given) -> {
                    String prefix = "eda.listeners." + id;
                    String delay = given.retryDelay();
                    overrides.putIfAbsent(
                            Spelling.relaxed(id),
                            new RetrySettings.Overrides(
                                    retryCount(prefix + ".retries", given.retries()),
                                    delay == null ? null : Settings.duration(prefix + ".retry-delay", delay),
                                    given.backoff()));
                });
        for (Class<?> type : properties.nonRetryableExceptions()) {
            if (!Throwable.class.isAssignableFrom(type)) {
                throw mistake("eda.non-retryable-exceptions", type.getName(), "List only exception classes.");
            }
        }
        return new RetrySettings(
                retryCount("eda.retries", properties.retries()),
                Settings.duration("eda.retry-delay", properties.retryDelay()),
                properties.backoff(),
                Settings.duration("eda.max-retry-delay", properties.maxRetryDelay()),
                List.copyOf(properties.nonRetryableExceptions()),
                id -> overrides.getOrDefault(Spelling.relaxed(id), RetrySettings.Overrides.NONE));
    }

    private EngineSettings.Limits limits() {
        DataSize size = properties.maxEventSize();
        if (size != null && size.toBytes() < 1) {
            throw mistake("eda.max-event-size", size, "Use a size such as 1MB.");
        }
        return new EngineSettings.Limits(
                atLeast(1, "eda.concurrency", properties.concurrency()),
                atLeast(1, "eda.executor.queue-capacity", properties.executor().queueCapacity()),
                atLeast(1, "eda.dead-letters.capacity", properties.deadLetters().capacity()),
                size == null ? PublishTarget.UNLIMITED : size.toBytes(),
                atLeast(0, "eda.max-causation-depth", properties.maxCausationDepth()),
                positiveDuration("eda.timeout", properties.timeout()),
                Settings.duration("eda.shutdown-timeout", properties.shutdownTimeout()));
    }

    private static @Nullable String name(String key, @Nullable String given) {
        if (!StringUtils.hasText(given)) {
            return null;
        }
        try {
            return Names.check("name", given.strip());
        } catch (IllegalArgumentException e) {
            throw mistake(key, given, e.getMessage() + ".");
        }
    }

    private static @Nullable Integer retryCount(String key, @Nullable Integer count) {
        return count == null ? null : atLeast(0, key, count);
    }

    private static int atLeast(int least, String key, int value) {
        if (value < least) {
            throw mistake(key, value, "Set it to " + least + " or more.");
        }
        return value;
    }

    private static Duration positiveDuration(String key, String text) {
        Duration duration = Settings.duration(key, text);
        if (duration.toMillis() == 0) {
            throw mistake(key, text, "Set it to 1ms or more.");
        }
        return duration;
    }
}
