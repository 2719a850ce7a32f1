package dev.eda.engine;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.eda.EdaListener;
import dev.eda.deliver.CircuitBreaker;
import dev.eda.deliver.RetrySettings;
import dev.eda.spi.Mailbox;
import dev.eda.store.Deployments;
import dev.eda.transport.Destination;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Everything that is configurable, already checked.
 *
 * @param application the sender's name
 * @param storedName the name under which its outbox and its stores are kept, which stays the same through a rename
 * @param group as it is stored; null if none is named, which only in-process providers allow
 * @param provider for destinations that name none
 */
public record EngineSettings(
        String namespace,
        String application,
        String storedName,
        @Nullable String group,
        Succession succession,
        String provider,
        Map<String, Destination> destinations,
        RetrySettings retries,
        CircuitBreaker.Settings breaker,
        boolean consumersEnabled,
        boolean deadLettersEnabled,
        Limits limits,
        Brokers brokers) {

    public static final String MEMORY = "memory";
    public static final String EXECUTOR = "executor";

    public record Limits(
            int concurrency,
            int queueCapacity,
            int deadLetterCapacity,
            long maxEventSize,
            int maxCausationDepth,
            Duration timeout,
            Duration shutdownTimeout) {}

    /**
     * What concerns only brokers.
     *
     * @param leaveBacklogOn the providers on which events may be left when a destination moves to another
     */
    public record Brokers(boolean mayCreate, Set<String> leaveBacklogOn) {}

    /**
     * How the application's group begins, if it is new.
     *
     * @param formerGroups those whose progress it takes over
     */
    public record Succession(List<String> formerGroups, EdaListener.Start start) {}

    /** These settings, for an application whose progress is stored under those names. */
    EngineSettings storedAs(Deployments.Identity stored) {
        return new EngineSettings(
                namespace,
                application,
                stored.application(),
                stored.group(),
                succession,
                provider,
                destinations,
                retries,
                breaker,
                consumersEnabled,
                deadLettersEnabled,
                limits,
                brokers);
    }

    Deployments.Identity identity() {
        return new Deployments.Identity(groupOrApplication(), storedName);
    }

    /** The group, or what stands for it where none is needed. */
    public String groupOrApplication() {
        return requireNonNullElse(group, application);
    }

    public static boolean isInProcess(String provider) {
        return provider.equals(MEMORY) || provider.equals(EXECUTOR);
    }

    /** The providers that some destination uses, the default first. */
    public Set<String> providersInUse() {
        Set<String> names = new LinkedHashSet<>(List.of(provider));
        destinations.keySet().forEach(destination -> names.add(providerOf(destination)));
        return names;
    }

    public String providerOf(String destination) {
        return requireNonNullElse(
                destinations
                        .getOrDefault(settingsName(destination), Destination.DEFAULTS)
                        .provider(),
                provider);
    }

    /** Each destination that has a provider of its own, and the default one under the empty name. */
    Map<String, String> routes() {
        Map<String, String> routes = new HashMap<>(Map.of("", provider));
        destinations.keySet().stream()
                .filter(name -> !providerOf(name).equals(provider))
                .forEach(name -> routes.put(name, providerOf(name)));
        return routes;
    }

    static String providerIn(Map<String, String> routes, String destination) {
        return routes.getOrDefault(settingsName(destination), requireNonNull(routes.get("")));
    }

    private static String settingsName(String destination) {
        return Mailbox.isMailbox(destination) ? Mailbox.ROOT : destination;
    }
}
