package dev.eda.deliver;

import static java.util.Objects.requireNonNullElse;

import dev.eda.EventEnvelope;
import dev.eda.EventSerializationException;
import dev.eda.NotRetryable;
import dev.eda.spi.Listener;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Decides whether a failed attempt is tried again, and when. */
public final class RetrySchedule {

    private static final Log log = LogFactory.getLog(RetrySchedule.class);

    /** Keeps any due time far inside what a clock and a column can hold. */
    private static final double LONGEST_WAIT_MILLIS =
            (double) Duration.ofDays(3650).toMillis();

    private final RetrySettings settings;
    private final int defaultRetries;

    public RetrySchedule(RetrySettings settings, int providersDefaultRetries) {
        this.settings = settings;
        this.defaultRetries = requireNonNullElse(settings.retries(), providersDefaultRetries);
    }

    /** Whether this failed attempt is followed by another. */
    public boolean retries(Listener listener, Attempt attempt, Throwable failure) {
        return attempt.number() <= maxRetries(listener) && !isFinal(failure);
    }

    private int maxRetries(Listener listener) {
        return requireNonNullElse(
                settings.overridesOf().apply(listener.id()).retries(),
                requireNonNullElse(listener.options().retries(), defaultRetries));
    }

    /** Returns how long to wait after this failed attempt, or null if it was the last. */
    public @Nullable Duration after(Listener listener, EventEnvelope event, Attempt attempt, Throwable failure) {
        if (!retries(listener, attempt, failure)) {
            return null;
        }
        RetrySettings.Overrides own = settings.overridesOf().apply(listener.id());
        Duration delay = requireNonNullElse(
                own.retryDelay(), requireNonNullElse(listener.options().retryDelay(), settings.delay()));
        Duration wait = wait(requireNonNullElse(own.backoff(), settings.backoff()), delay, attempt.number());
        // One line for each event, not for each of its retries.
        String line = "Listener " + listener.id() + " failed attempt " + attempt.number() + " at " + event + " with "
                + failure.getClass().getName() + "; retrying in " + wait.toMillis() + " ms, up to "
                + maxRetries(listener)
                + " times";
        if (attempt.number() == 1) {
            log.warn(line, failure);
        } else {
            log.debug(line, failure);
        }
        return wait;
    }

    private Duration wait(Backoff backoff, Duration delay, int retry) {
        double base = (double) delay.toMillis();
        double millis = switch (backoff) {
            case FIXED -> base;
            case LINEAR -> base * retry;
            case EXPONENTIAL ->
                Math.min(Math.scalb(base, retry - 1), (double)
                                settings.maxDelay().toMillis())
                        * ThreadLocalRandom.current().nextDouble(0.75, 1);
        };
        return Duration.ofMillis(Math.round(Math.min(millis, LONGEST_WAIT_MILLIS)));
    }

    private boolean isFinal(Throwable failure) {
        // Causes can form a ring.
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .limit(100)
                .anyMatch(cause -> cause instanceof EventSerializationException
                        || cause instanceof NotRetryable
                        || settings.nonRetryable().stream().anyMatch(type -> type.isInstance(cause)));
    }
}
