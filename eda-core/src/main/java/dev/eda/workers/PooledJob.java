package dev.eda.workers;

import dev.eda.Redaction;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;

/**
 * A job that has no thread of its own, and looks less and less often while it is idle. One {@link Loop} starts the rounds of many
 * such jobs, each on a pooled thread, so that one that hangs holds up no other. Thread-safe.
 */
public final class PooledJob {

    /** Jobs that have something to do at the same moment should begin this far apart. */
    public static final Duration SPACING = Duration.ofMillis(50);

    private static final Log log = LogFactory.getLog(PooledJob.class);
    private static final Duration SHORTEST_POLL = Duration.ofSeconds(1);
    /** Work that nobody has announced, such as what a crashed instance has left, waits this long at most. */
    private static final Duration LONGEST_POLL = Duration.ofMinutes(1);

    private static final Duration AFTER_FAILURE = Duration.ofSeconds(3);

    private final String subject;
    private final BooleanSupplier round;
    private final Runnable wakeLoop;
    private final AtomicBoolean wanted = new AtomicBoolean();
    private final Stopwatch sinceChange;

    private volatile Duration poll;
    private volatile boolean running;
    private volatile @Nullable String failure;

    /**
     * Creates it.
     *
     * @param subject begins a sentence in the log
     * @param round returns whether it has found work
     */
    public PooledJob(String subject, BooleanSupplier round, Duration firstLook, Workers workers, Runnable wakeLoop) {
        this.subject = subject;
        this.round = round;
        this.poll = firstLook;
        this.sinceChange = workers.stopwatch();
        this.wakeLoop = wakeLoop;
    }

    /** Asks for a round at once, or after the one that is running. */
    public void wakeUp() {
        if (!wanted.getAndSet(true)) {
            wakeLoop.run();
        }
    }

    /** Has the next round begin within this time, or a second later if the loop sleeps. */
    public void lookWithin(Duration wait) {
        Duration latest = sinceChange.elapsed().plus(wait);
        if (latest.compareTo(poll) < 0) {
            poll = latest;
        }
    }

    /** Returns how long the loop may wait before it calls this again. Only the loop's thread calls it. */
    public Duration startIfDue(Executor executor) {
        if (running) {
            return SHORTEST_POLL;
        }
        Duration wait = failure != null
                ? sinceChange.remaining(AFTER_FAILURE)
                : wanted.get() ? Duration.ZERO : sinceChange.remaining(poll);
        if (!wait.isZero()) {
            return wait;
        }
        sinceChange.restart();
        running = true;
        executor.execute(this::run);
        return SHORTEST_POLL;
    }

    private void run() {
        try {
            boolean wasWanted = wanted.getAndSet(false);
            poll = round.getAsBoolean() || wasWanted
                    ? SHORTEST_POLL
                    : Collections.min(List.of(LONGEST_POLL, poll.multipliedBy(2).plus(SHORTEST_POLL)));
            failure = null;
        } catch (RuntimeException | Error e) {
            if (failure == null) {
                log.warn(subject + " failed, and EDA will keep trying", Redaction.of(e));
            }
            failure = "fails with "
                    + NestedExceptionUtils.getMostSpecificCause(e).getClass().getName();
        } finally {
            sinceChange.restart();
            running = false;
            wakeLoop.run();
        }
    }

    /** For a round that has found the trouble to be over, and tells others before it ends. */
    public void clearFailure() {
        failure = null;
    }

    /** How the last round failed, as the end of a sentence. */
    public Optional<String> failure() {
        return Optional.ofNullable(failure);
    }

    public boolean isWanted() {
        return wanted.get();
    }

    public boolean isRunning() {
        return running;
    }

    public boolean isRunningFor(Duration time) {
        return running && sinceChange.hasReached(time);
    }
}
