package dev.eda.deliver;

/** How the wait grows from one retry to the next. */
public enum Backoff {
    /** Retry N waits N times the delay: with 1 s, 60 retries take half an hour. */
    LINEAR,
    /** The wait doubles up to a cap, less a random part of up to a quarter, so that retries don't come in waves. */
    EXPONENTIAL,
    /** Every retry waits the delay. */
    FIXED
}
