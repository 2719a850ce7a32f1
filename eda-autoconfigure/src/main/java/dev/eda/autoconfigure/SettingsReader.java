package dev.eda.autoconfigure;

import static dev.eda.autoconfigure.Settings.mistake;
import static java.util.Objects.requireNonNullElse;

import dev.eda.EdaConfigurationException;
import dev.eda.Names;
import dev.eda.consume.CircuitBreakers;
import dev.eda.deliver.RetrySettings;
import dev.eda.engine.EngineSettings;
import dev.eda.spi.Destination;
import dev.eda.spi.Outlet;
import dev.eda.spi.ProviderFactory;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.springframework.core.env.Environment;
import org.springframework.util.StringUtils;
import org.springframework.util.unit.DataSize;

/** Checks the properties, and turns them into the engine's settings. Each error names the key and the remedy. */
final class SettingsReader {

    private static final String DATABASE = "database";
    private static final Set<String> BROKERS = Set.of("kafka", "rabbitmq", "redis");
    private static final int MAX_PARTITIONS = 256;

    private final EdaProperties properties;
    private final Environment environment;
    private final Set<String> available = new TreeSet<>(Set.of(EngineSettings.MEMORY, EngineSettings.EXECUTOR));

    SettingsReader(EdaProperties properties, Environment environment, List<ProviderFactory> providers) {
        this.properties = properties;
        this.environment = environment;
        providers.forEach(factory -> available.add(factory.name()));
    }

    EngineSettings read() {
        if (!word(properties.serializationFormat()).equals("json")) {
            throw mistake(
                    "eda.serialization-format",
                    properties.serializationFormat(),
                    "Use json. For a format of your own, remove the property and declare an EventSerializer bean.");
        }
        String application = name("spring.application.name", environment.getProperty("spring.application.name"));
        String ownGroup = name("eda.group", properties.group());
        String group = ownGroup != null ? ownGroup : application;
        String provider = provider("eda.provider", properties.provider());
        EngineSettings settings = new EngineSettings(
                namespace(),
                application != null ? application : requireNonNullElse(group, "application"),
                group,
                provider != null ? provider : available.contains(DATABASE) ? DATABASE : EngineSettings.MEMORY,
                destinations(),
                retries(),
                new CircuitBreakers.Settings(
                        atLeast(
                                0,
                                "eda.circuit-breaker.failures",
                                properties.circuitBreaker().failures()),
                        positiveDuration(
                                "eda.circuit-breaker.probe-interval",
                                properties.circuitBreaker().probeInterval())),
                properties.consumers().enabled(),
                properties.deadLetters().enabled(),
                limits());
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

    private @Nullable String provider(String key, @Nullable String given) {
        if (!StringUtils.hasText(given)) {
            return null;
        }
        String name = word(given);
        if (available.contains(name)) {
            return name;
        }
        if (name.equals(DATABASE)) {
            throw mistake(key, given, "That provider needs the dependency dev.eda:eda-jdbc, and a DataSource.");
        }
        throw mistake(
                key,
                given,
                (BROKERS.contains(name) ? "Its module, dev.eda:eda-" + name + ", isn't on the class path. " : "")
                        + "Use one of: " + String.join(", ", available) + ".");
    }

    private Map<String, Destination> destinations() {
        Map<String, Destination> destinations = new LinkedHashMap<>();
        Keys.sections(Keys.DESTINATIONS, EdaProperties.DestinationProperties.class, environment)
                .forEach((name, given) -> {
                    String prefix = "eda.destinations." + name;
                    Integer partitions = given.partitions();
                    if (partitions != null && (partitions < 1 || partitions > MAX_PARTITIONS)) {
                        throw mistake(
                                prefix + ".partitions", partitions, "Use a number from 1 to " + MAX_PARTITIONS + ".");
                    }
                    destinations.put(
                            name,
                            new Destination(
                                    provider(prefix + ".provider", given.provider()),
                                    partitions,
                                    retention(prefix + ".retention", given.retention())));
                });
        return destinations;
    }

    private static @Nullable Duration retention(String key, @Nullable String text) {
        if (text == null) {
            return null;
        }
        return word(text).equals("forever") ? Destination.FOREVER : Settings.duration(key, text);
    }

    private RetrySettings retries() {
        Map<String, RetrySettings.Overrides> overrides = new HashMap<>();
        Keys.sections(Keys.LISTENERS, EdaProperties.ListenerProperties.class, environment)
                .forEach((id, given) -> {
                    String prefix = "eda.listeners." + id;
                    String delay = given.retryDelay();
                    overrides.putIfAbsent(
                            Keys.relaxed(id),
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
                id -> overrides.getOrDefault(Keys.relaxed(id), RetrySettings.Overrides.NONE));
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
                size == null ? Outlet.UNLIMITED : size.toBytes(),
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

    private static String word(String text) {
        return text.strip().toLowerCase(Locale.ROOT);
    }
}
