package dev.eda;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Thrown by a listener to say "not now". The event is delivered again after the delay, and the attempt doesn't count
 * towards the listener's retries. Later events of its key wait behind it, and a transaction is rolled back.
 *
 * <p>An event that is still being put off a day after the first time, or would be, becomes a dead letter.
 *
 * <pre>{@code
 * if (response.statusCode() == 429) {
 *     throw new RetryAfterException(Duration.ofSeconds(30));
 * }
 * }</pre>
 */
public class RetryAfterException extends RuntimeException {

    private static final long serialVersionUID = 1;

    private final Duration delay;

    /** A negative delay counts as none, as when a date in a {@code Retry-After} header has just passed. */
    public RetryAfterException(Duration delay) {
        this(delay, null);
    }

    public RetryAfterException(Duration delay, @Nullable Throwable cause) {
        super("The listener asked to be called again after " + delay, cause);
        this.delay = delay.isNegative() ? Duration.ZERO : delay;
    }

    public Duration delay() {
        return delay;
    }
}
