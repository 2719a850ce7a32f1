package dev.eda.spi;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What a part of the engine has left to do, by which tests wait for it.
 *
 * @param busy whether something is running, or could be
 * @param nextRetry when the next retry is due, if one waits
 * @param nextDelayed when the next event with a {@code deliverAt} is due, if one waits
 */
public record Workload(
        boolean busy, @Nullable Instant nextRetry, @Nullable Instant nextDelayed) {

    public static final Workload IDLE = new Workload(false, null, null);
    public static final Workload BUSY = new Workload(true, null, null);

    public Workload and(Workload other) {
        return new Workload(
                busy || other.busy, earlier(nextRetry, other.nextRetry), earlier(nextDelayed, other.nextDelayed));
    }

    public @Nullable Instant nextDue() {
        return earlier(nextRetry, nextDelayed);
    }

    private static @Nullable Instant earlier(@Nullable Instant a, @Nullable Instant b) {
        return a == null || (b != null && b.isBefore(a)) ? b : a;
    }
}
