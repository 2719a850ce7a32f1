package dev.eda.store;

import dev.eda.RetryAfterException;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The events that wait for one listener in one place, in memory or parked.
 *
 * @param oldestAt when the oldest of them arrived
 * @param oldestId changes when another event becomes the oldest
 * @param cause what that event waits for, such as "a retry"; null if the wait is as configured, as a debounce is
 * @param heldUp whether the cause is that of its key alone, so that the listener's other work doesn't bring it nearer
 */
public record ListenerBacklog(
        long count,
        Instant oldestAt,
        long oldestId,
        @Nullable String cause,
        boolean heldUp) {

    public static final String ITS_TURN = "its turn";

    /** What an event waits for whose last attempt has ended with this exception; null if that is nothing unusual. */
    public static @Nullable String causeAfter(String exceptionClass) {
        // Its name is written out, since that package depends on this one.
        if (exceptionClass.equals("dev.eda.spi.ScheduledRetry")) {
            return null;
        }
        return exceptionClass.equals(RetryAfterException.class.getName())
                ? "the time that a RetryAfterException has asked for"
                : "a retry after " + exceptionClass;
    }

    public ListenerBacklog plus(ListenerBacklog other) {
        ListenerBacklog older = other.oldestAt.isBefore(oldestAt) ? other : this;
        return new ListenerBacklog(count + other.count, older.oldestAt, older.oldestId, older.cause, older.heldUp);
    }
}
