package dev.eda.engine;

import static java.util.Objects.requireNonNullElse;

import dev.eda.consume.CircuitBreakers;
import dev.eda.deliver.RetrySettings;
import dev.eda.spi.Destination;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Everything that is configurable, already checked.
 *
 * @param application the sender's name, and the owner of its outbox rows
 * @param group null if none is named, which only in-process providers allow
 * @param provider for destinations that name none
 */
public record EngineSettings(
        String namespace,
        String application,
        @Nullable String group,
        String provider,
        Map<String, Destination> destinations,
        RetrySettings retries,
        CircuitBreakers.Settings breaker,
        boolean consumersEnabled,
        boolean deadLettersEnabled,
        Limits limits) {

    public static final String MEMORY = "memory";
    public static final String EXECUTOR = "executor";

    public record Limits(
            int concurrency, int queueCapacity, int deadLetterCapacity, long maxEventSize, Duration shutdownTimeout) {}

    public static boolean isInProcess(String provider) {
        return provider.equals(MEMORY) || provider.equals(EXECUTOR);
    }

    /** The providers that some destination uses, the default first. */
    public Set<String> providersInUse() {
        Set<String> names = new LinkedHashSet<>(List.of(provider));
        destinations.values().forEach(destination -> names.add(providerOf(destination)));
        return names;
    }

    String providerOf(Destination destination) {
        return requireNonNullElse(destination.provider(), provider);
    }
}
