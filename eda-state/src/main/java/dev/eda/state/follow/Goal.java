package dev.eda.state.follow;

import dev.eda.spi.History;
import dev.eda.spi.Partition;
import dev.eda.spi.Signal;
import dev.eda.state.StateUnavailableException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** All that had been committed at one moment, which somebody is waiting for a follower to have. */
final class Goal {

    private static final long MAX_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final CountDownLatch over = new CountDownLatch(1);
    private final Signal moved = new Signal();
    private volatile @Nullable Map<Partition, Long> ends;
    private volatile @Nullable RuntimeException obstacle;
    private volatile boolean reached;

    /** Returns once it is over. That can hang while a provider is down, so the waiting thread doesn't do it. */
    void watch(Sources sources, Map<Partition, Long> positions) {
        BooleanSupplier sent = null;
        for (long pause = 500_000; over.getCount() > 0; pause = Math.min(pause + pause / 4, MAX_PAUSE_NANOS)) {
            try {
                sent = sent == null ? sources.sentSoFar() : sent;
                if (ends == null && sent.getAsBoolean()) {
                    ends = sources.ends();
                }
                if (isReachedAt(sources, Map.copyOf(positions))) {
                    reached = true;
                    end();
                }
            } catch (RuntimeException e) {
                obstacle = e;
            }
            moved.await(Duration.ofNanos(pause));
        }
    }

    /** Compaction moves the goal: an event that it has taken from before the ends lives on in one beyond them. */
    private boolean isReachedAt(Sources sources, Map<Partition, Long> positions) {
        Map<Partition, Long> known = ends;
        return known != null
                && known.entrySet().stream()
                        .allMatch(end -> positions.getOrDefault(end.getKey(), History.START) >= end.getValue())
                && !sources.isCompactedBeyond(positions);
    }

    /** Says that the positions may have changed. */
    void lookAgain() {
        moved.raise();
    }

    boolean isReached() {
        return reached;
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
        moved.raise();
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
