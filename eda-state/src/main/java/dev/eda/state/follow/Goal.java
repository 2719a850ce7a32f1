package dev.eda.state.follow;

import dev.eda.spi.History;
import dev.eda.spi.Partition;
import dev.eda.spi.Platform;
import dev.eda.spi.Signal;
import dev.eda.state.StateUnavailableException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** All that had been committed at one moment, which somebody is waiting for a follower to have. */
final class Goal {

    private static final long MAX_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final CountDownLatch over = new CountDownLatch(1);
    private final Signal moved = Platform.SYSTEM.newSignal();
    private volatile @Nullable Map<Partition, Long> ends;
    private volatile @Nullable RuntimeException obstacle;
    private volatile boolean reached;

    /** Returns once it is over. That can hang while a provider is down, so the waiting thread doesn't do it. */
    void watch(Sources sources, Map<Partition, Long> positions, Map<String, History.Mark> marks) {
        BooleanSupplier sent = null;
        for (long pause = 500_000; over.getCount() > 0; pause = Math.min(pause + pause / 4, MAX_PAUSE_NANOS)) {
            try {
                sent = sent == null ? sources.sentSoFar() : sent;
                if (ends == null && sent.getAsBoolean()) {
                    ends = sources.ends();
                }
                // Copied first, because a follower that starts over forgets its positions before its marks.
                Map<String, History.Mark> seen = Map.copyOf(marks);
                if (isReachedAt(sources, Map.copyOf(positions)) && sources.hold(seen)) {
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
        return known != null && behind(known, positions).isEmpty() && !sources.isCompactedBeyond(positions);
    }

    /**
     * Whether a follower that has moved so has come nearer. What is published meanwhile is no progress, or it would hide
     * an outbox or a partition that is stuck.
     *
     * @param firstEnds the ends for as long as this application's events are unsent
     */
    boolean isNearer(Map<Partition, Long> before, Map<Partition, Long> now, Map<Partition, Long> firstEnds) {
        Map<Partition, Long> known = ends;
        List<Partition> behind = behind(known == null ? firstEnds : known, before);
        return behind.isEmpty()
                ? known != null && !now.equals(before)
                : behind.stream().anyMatch(partition -> !Objects.equals(now.get(partition), before.get(partition)));
    }

    private static List<Partition> behind(Map<Partition, Long> ends, Map<Partition, Long> positions) {
        return ends.entrySet().stream()
                .filter(end -> positions.getOrDefault(end.getKey(), History.START) < end.getValue())
                .map(Map.Entry::getKey)
                .toList();
    }

    /** The provider has lost events, and may never get back to the ends that were known. */
    void forgetEnds() {
        ends = null;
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
