package dev.eda.spi;

import java.time.Duration;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Thrown by a module's listener that has a retry schedule of its own, and reports its failures itself. The attempt
 * counts, and the next follows after the delay, however many there have been. It never makes a dead letter, and it
 * shows the circuit breaker that the listener works.
 */
public final class ScheduledRetry extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final Duration delay;

    public ScheduledRetry(String reason, Duration delay) {
        super(reason, null, false, false);
        this.delay = delay;
    }

    public Duration delay() {
        return delay;
    }

    /** The one that this failure is, or that an interceptor has wrapped in it. */
    public static @Nullable ScheduledRetry in(Throwable failure) {
        // Causes can form a ring.
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .limit(100)
                .filter(ScheduledRetry.class::isInstance)
                .map(ScheduledRetry.class::cast)
                .findFirst()
                .orElse(null);
    }
}
