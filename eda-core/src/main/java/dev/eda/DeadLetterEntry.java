package dev.eda;

import java.time.Instant;

/**
 * An event that one listener has given up on.
 *
 * @param id names this entry to {@link DeadLetters}; not the event's id
 * @param listenerId the listener that failed
 * @param envelope the event, with {@code x-original-topic} and {@code x-exception} headers added; if it couldn't be
 *     read, its payload is one field, {@value #UNREADABLE}, with the original bytes in Base64
 * @param exceptionClass the name of the last exception's class
 * @param exceptionMessage its message, cut at 4,000 characters
 * @param stackTrace its stack trace, cut at 32,000 characters
 * @param attempts how many times the listener was tried
 * @param failedAt when the last attempt failed
 */
public record DeadLetterEntry(
        String id,
        String listenerId,
        EventEnvelope envelope,
        String exceptionClass,
        String exceptionMessage,
        String stackTrace,
        int attempts,
        Instant failedAt) {

    /** The payload field that holds the bytes of an unreadable event. */
    public static final String UNREADABLE = "unreadableBytes";
}
