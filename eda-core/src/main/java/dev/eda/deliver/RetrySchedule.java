package dev.eda.deliver;

import static java.util.Objects.requireNonNullElse;

import dev.eda.EventEnvelope;
import dev.eda.EventSerializationException;
import dev.eda.NotRetryable;
import dev.eda.Redaction;
import dev.eda.RetryAfterException;
import dev.eda.spi.Listener;
import dev.eda.spi.ScheduledRetry;
import dev.eda.store.Failure;
import dev.eda.store.ParkedEvent.State;
import dev.eda.store.ParkedEvent.Status;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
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

    /** For how long a listener may put an event off before it becomes a dead letter, so that somebody sees it. */
    private static final Duration LONGEST_PUT_OFF = Duration.ofDays(1);

    /** Subclasses are stored under this name too, so that a change between them doesn't begin the day again. */
    private static final String PUT_OFF = RetryAfterException.class.getName();

    /** A listener that keeps asking for no delay would otherwise be called as fast as the processor can. */
    private static final Duration SHORTEST_REPEATED_PUT_OFF = Duration.ofMillis(100);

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

    /** What becomes of an event whose attempt has just failed. */
    public Status after(Listener listener, EventEnvelope event, Status before, Throwable thrown, Instant now) {
        ScheduledRetry own = ScheduledRetry.in(thrown);
        if (own != null) {
            return new Status(
                    State.WAITING, now.plus(own.delay()), before.attempts() + 1, before.replay(), Failure.of(own, now));
        }
        RetryAfterException request = retryAfter(thrown);
        if (request != null) {
            Failure last = before.failure();
            boolean again = last != null && last.exceptionClass().equals(PUT_OFF) && !isFirstOfReplay(before);
            Instant since = last != null && again ? last.at() : now;
            Duration delay =
                    again ? Collections.max(List.of(request.delay(), SHORTEST_REPEATED_PUT_OFF)) : request.delay();
            if (delay.compareTo(LONGEST_PUT_OFF.minus(Duration.between(since, now))) <= 0) {
                Failure failure = Failure.of(request, since);
                return new Status(
                        State.WAITING,
                        now.plus(delay),
                        before.attempts(),
                        before.replay(),
                        new Failure(PUT_OFF, failure.message(), failure.stackTrace(), since));
            }
        }
        Attempt attempt = new Attempt(before.attempts() + 1, before.replay(), null);
        Duration wait = request != null ? null : after(listener, event, attempt, thrown);
        return new Status(
                wait == null ? State.DEAD : State.WAITING,
                wait == null ? null : now.plus(wait),
                attempt.number(),
                attempt.replay(),
                Failure.of(thrown, now));
    }

    /** A replay keeps the dead letter's failure until it has one of its own, and makes the row due since ever. */
    private static boolean isFirstOfReplay(Status status) {
        return status.replay() && Instant.EPOCH.equals(status.dueAt());
    }

    /** The request to be called later that this failure is, or is caused by. */
    public static @Nullable RetryAfterException retryAfter(Throwable failure) {
        return causesOf(failure)
                .filter(RetryAfterException.class::isInstance)
                .map(RetryAfterException.class::cast)
                .findFirst()
                .orElse(null);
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
            log.warn(line, Redaction.of(failure));
        } else {
            log.debug(line, Redaction.of(failure));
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
        return causesOf(failure)
                .anyMatch(cause -> cause instanceof EventSerializationException
                        || cause instanceof NotRetryable
                        || settings.nonRetryable().stream().anyMatch(type -> type.isInstance(cause)));
    }

    private static Stream<Throwable> causesOf(Throwable failure) {
        // Causes can form a ring.
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause).limit(100);
    }
}
