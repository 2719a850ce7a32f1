package dev.eda.state.follow;

import dev.eda.state.StateUnavailableException;
import dev.eda.transport.History;
import dev.eda.transport.Partition;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.springframework.util.function.SingletonSupplier;

/** All that had been committed at one moment, which somebody is waiting for a follower to have. */
final class Goal {

    private final Sources sources;
    private final Bookmark follower;
    private final SingletonSupplier<BooleanSupplier> isSent;
    private final CountDownLatch over = new CountDownLatch(1);
    private volatile @Nullable Map<Partition, Long> ends;
    private volatile @Nullable RuntimeException obstacle;
    private volatile boolean reached;

    /** The bookmark is the follower's own, which moves as it reads. */
    Goal(Sources sources, Bookmark follower) {
        this.sources = sources;
        this.follower = follower;
        String tenant = sources.callersTenant();
        this.isSent = SingletonSupplier.of(() -> sources.sentSoFar(tenant));
    }

    /** Returns whether the goal has been reached, and then ends it. This can hang while a provider is down, so the waiting thread doesn't call it. */
    boolean check() {
        try {
            if (ends == null && isSent.obtain().getAsBoolean()) {
                ends = sources.ends();
            }
            // The marks are copied first, because a follower that starts over forgets its positions before its marks.
            Map<String, History.Mark> marks = Map.copyOf(follower.marks());
            Map<Partition, Long> positions = Map.copyOf(follower.positions());
            Map<Partition, Long> known = ends;
            // An event that compaction has taken from before the ends has been replaced by one beyond them.
            if (known != null
                    && behind(known, positions).isEmpty()
                    && !sources.isCompactedBeyond(positions)
                    && sources.hold(marks)) {
                reached = true;
                end();
            }
        } catch (RuntimeException e) {
            obstacle = e;
        }
        return reached;
    }

    /**
     * Whether a move between these positions is progress. What is published meanwhile is no progress, or it would hide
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

    boolean isOver() {
        return over.getCount() == 0;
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
