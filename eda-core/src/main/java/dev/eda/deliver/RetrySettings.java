package dev.eda.deliver;

import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What is configured about retries.
 *
 * @param retries null for the provider's default
 * @param maxDelay the cap on {@link Backoff#EXPONENTIAL}
 * @param overridesOf from a listener's id to what is configured for it alone
 */
public record RetrySettings(
        @Nullable Integer retries,
        Duration delay,
        Backoff backoff,
        Duration maxDelay,
        List<Class<? extends Throwable>> nonRetryable,
        Function<String, Overrides> overridesOf) {

    /** Wins over the listener's annotation, which wins over the application's settings. */
    public record Overrides(
            @Nullable Integer retries,
            @Nullable Duration retryDelay,
            @Nullable Backoff backoff) {

        public static final Overrides NONE = new Overrides(null, null, null);
    }
}
