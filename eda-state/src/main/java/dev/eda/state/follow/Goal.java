package dev.eda.state.follow;

import dev.eda.spi.History;
import dev.eda.spi.Partition;
import dev.eda.state.StateUnavailableException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The end of what had been committed at one moment, which somebody is waiting for a follower to reach. */
final class Goal {

    private static final long MAX_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final CountDownLatch over = new CountDownLatch(1);
    private volatile @Nullable Map<Partition, Long> ends;
    private volatile @Nullable RuntimeException obstacle;

    /** Finds out where it is. That can hang while a provider is down, so the waiting thread doesn't do it. */
    void locate(Sources sources) {
        BooleanSupplier sent = null;
        for (long pause = 500_000;
                ends == null && over.getCount() > 0;
                pause = Math.min(pause + pause / 4, MAX_PAUSE_NANOS)) {
            try {
                sent = sent == null ? sources.sentSoFar() : sent;
                if (sent.getAsBoolean()) {
                    ends = sources.ends();
                    return;
                }
            } catch (RuntimeException e) {
                obstacle = e;
            }
            LockSupport.parkNanos(pause);
        }
    }

    boolean isReachedAt(Map<Partition, Long> positions) {
        Map<Partition, Long> known = ends;
        return known != null
                && known.entrySet().stream()
                        .allMatch(end -> positions.getOrDefault(end.getKey(), History.START) >= end.getValue());
    }

    /** What is being waited for, for a message. */
    String state() {
        return ends == null ? "waiting for the provider, and for this application's unsent events" : "reading";
    }

    @Nullable
    RuntimeException obstacle() {
        return obstacle;
    }

    void end() {
        over.countDown();
    }

    boolean awaitEnd(Duration timeout) {
        try {
            return over.await(TimeUnit.NANOSECONDS.convert(timeout), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new StateUnavailableException("Interrupted while waiting to catch up", e);
        }
    }
}
