package dev.eda.state.follow;

import dev.eda.EdaConfigurationException;
import dev.eda.Redaction;
import dev.eda.state.StateUnavailableException;
import dev.eda.transport.History;
import dev.eda.transport.Partition;
import dev.eda.workers.Loop;
import dev.eda.workers.Polling;
import dev.eda.workers.Problem;
import dev.eda.workers.Stopwatch;
import dev.eda.workers.Workers;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Feeds a sink all events of some destinations, on a thread of its own. It outlasts outages, and stops at a gap. */
public final class Follower {

    private static final Log log = LogFactory.getLog(Follower.class);
    private static final Duration REPORT_EVERY = Duration.ofSeconds(5);
    private static final Duration VERIFY_EVERY = Duration.ofSeconds(15);

    private final Sources sources;
    private final Sink sink;
    private final Workers workers;
    final Loop loop;
    private final Executor helpers;
    private final Set<Goal> goals = ConcurrentHashMap.newKeySet();

    /** Written by one thread at a time, and read by those that wait. */
    private final Map<Partition, Long> positions = new ConcurrentHashMap<>();

    private final Map<String, History.Mark> marks = new ConcurrentHashMap<>();
    private final Bookmark bookmark = new Bookmark(positions, marks);

    /** The last rebuild since the start. Until it is reached, the sink lacks events. */
    private volatile @Nullable Goal rebuild;

    private final AtomicLong events = new AtomicLong();
    private volatile boolean whole;
    private volatile @Nullable RuntimeException halt;

    /** The positions at the last check. If events beyond them have been deleted since, it may have missed those. */
    private volatile Map<Partition, Long> verified = Map.of();

    private final Stopwatch sinceVerified;
    private Set<Partition> partitions = Set.of();

    Follower(Sources sources, Sink sink, Workers workers) {
        this.sources = sources;
        this.sink = sink;
        this.workers = workers;
        this.sinceVerified = workers.stopwatch();
        this.helpers = workers.executor("eda-state-");
        this.loop = workers.loop("eda-" + sources.reader().replace("'", "").replace(' ', '-'), new Reading());
    }

    /** Loads what the sink has kept and reads on, without waiting. Starting again after a stop only reads on. */
    void start(Origins origins) {
        if (partitions.isEmpty()) {
            Bookmark kept = sink.restore();
            positions.putAll(kept.positions());
            marks.putAll(kept.marks());
            verified = Map.copyOf(positions);
            verify();
        }
        sources.verifyUnmoved(origins);
        loop.start();
    }

    /** Waits until the sink has all that has been committed, for as long as there is progress. */
    void awaitWhole(Duration stalledAfter) {
        Stopwatch sinceStart = workers.stopwatch();
        Stopwatch sinceProgress = workers.stopwatch();
        Map<Partition, Long> before = Map.copyOf(positions);
        Map<Partition, Long> firstEnds = sources.ends();
        Goal goal = newGoal();
        try {
            while (!goal.awaitEnd(stalledAfter.compareTo(REPORT_EVERY) < 0 ? stalledAfter : REPORT_EVERY)) {
                log.info("The %s is catching up: %,d events so far, %s"
                        .formatted(sources.reader(), events.get(), goal.state()));
                Map<Partition, Long> now = Map.copyOf(positions);
                if (goal.isNearer(before, now, firstEnds)) {
                    before = now;
                    sinceProgress.restart();
                } else if (sinceProgress.hasReached(stalledAfter)) {
                    throw behind(
                            goal, "has made no progress for " + stalledAfter.toSeconds() + " s (eda.stalled-after)");
                }
            }
            requireReached(goal);
        } finally {
            abandon(goal);
        }
        // Something may have been deleted while it was reading.
        sources.verify(verified);
        rebuild = null;
        whole = true;
        log.info("The %s has caught up, after %,d events in %,d ms"
                .formatted(sources.reader(), events.get(), sinceStart.elapsed().toMillis()));
    }

    public void awaitCaughtUp(Duration timeout) {
        requireStarted();
        Stopwatch waited = workers.stopwatch();
        Goal goal = newGoal();
        try {
            if (!goal.awaitEnd(timeout) || !awaitRebuild(timeout.minus(waited.elapsed()))) {
                throw behind(goal, "hasn't caught up within " + timeout.toMillis() + " ms");
            }
            requireReached(goal);
        } finally {
            abandon(goal);
        }
    }

    private boolean awaitRebuild(Duration timeout) {
        Goal running = rebuild;
        return running == null || running.awaitEnd(timeout);
    }

    private boolean isRebuilding() {
        Goal last = rebuild;
        return last != null && !last.isReached();
    }

    public void requireWhole() {
        requireStarted();
        if (isRebuilding()) {
            throw unavailable(rebuildingMessage());
        }
    }

    private String rebuildingMessage() {
        return "The " + sources.reader()
                + " is being rebuilt, because its provider has lost its newest events, as after a failover or a restore";
    }

    private void requireStarted() {
        if (!whole) {
            throw new StateUnavailableException(
                    "The " + sources.reader()
                            + " isn't whole until the application has started. Use it from an ApplicationRunner, not from a constructor.",
                    null);
        }
    }

    /** A goal of all that has been committed by now, which another thread watches until it is over. */
    private Goal newGoal() {
        Goal goal = new Goal(sources, bookmark);
        goals.add(goal);
        if (loop.isRunning()) {
            helpers.execute(() ->
                    Polling.until(workers, ChronoUnit.FOREVER.getDuration(), () -> goal.isOver() || goal.check()));
        } else {
            goal.end();
        }
        return goal;
    }

    private void abandon(Goal goal) {
        goal.end();
        goals.remove(goal);
    }

    private void requireReached(Goal goal) {
        if (halt != null || !goal.isReached()) {
            throw unavailable("The " + sources.reader() + " has been stopped");
        }
    }

    /** If the follower has halted, that is given as the reason instead. */
    private StateUnavailableException unavailable(String reason) {
        RuntimeException cause = halt;
        return new StateUnavailableException(cause == null ? reason : String.valueOf(cause.getMessage()), cause);
    }

    private StateUnavailableException behind(Goal goal, String what) {
        return new StateUnavailableException(
                "The " + sources.reader() + " " + what + ": "
                        + loop.problem().map(Problem::text).orElse("it is " + goal.state()),
                goal.obstacle());
    }

    /** Returns whether the tails must be opened again, for new partitions or from other positions. */
    private boolean verify() {
        boolean lost = !sources.hold(marks);
        if (lost) {
            startOver();
        }
        Set<Partition> before = partitions;
        Map<Partition, Long> now = Map.copyOf(positions);
        partitions = sources.verify(verified);
        verified = now;
        sinceVerified.restart();
        return lost || !partitions.equals(before);
    }

    /** Other events may have the positions of the lost ones by now, so reading on would pass over them. */
    private void startOver() {
        // If this is a different log altogether, it lacks more than the last events, and a rebuild would hide that.
        sources.verifySameHistory(positions);
        log.warn(rebuildingMessage());
        Goal earlier = rebuild;
        if (whole) {
            rebuild = newGoal();
        }
        if (earlier != null) {
            abandon(earlier);
        }
        Map<Partition, Long> kept = sink.startOver();
        sources.verifyBeforeLoss(kept, marks);
        positions.clear();
        positions.putAll(kept);
        verified = Map.copyOf(kept);
        marks.clear();
        goals.forEach(Goal::forgetEnds);
    }

    public boolean isHalted() {
        return halt != null;
    }

    Stream<Problem> problems() {
        boolean failing = halt != null || isRebuilding();
        Stream<Problem> own = failing
                ? Stream.of(Problem.failure(
                        String.valueOf(unavailable(rebuildingMessage()).getMessage())))
                : Stream.empty();
        return Stream.concat(own, sink.problem().stream());
    }

    private final class Reading implements Loop.Job {

        private final Tails tails = new Tails(sources, bookmark, helpers);
        private boolean checkWanted;

        @Override
        public Duration round() {
            if (halt != null) {
                loop.requestStop();
                return Duration.ZERO;
            }
            try {
                sink.replay().ifPresent(this::replay);
                boolean checkpoint =
                        sink.wantsCheckpoint(whole && !isRebuilding() ? Sink.Stage.LIVE : Sink.Stage.CATCHING_UP);
                if ((checkpoint || checkWanted || sinceVerified.hasReached(VERIFY_EVERY)) && verify()) {
                    tails.close();
                }
                checkWanted = false;
                if (checkpoint) {
                    sink.checkpoint(bookmark);
                }
                events.addAndGet(tails.feed(sink::accept));
            } catch (EdaConfigurationException | StateUnavailableException e) {
                halt = e;
                log.error("The " + sources.reader() + " has stopped", Redaction.of(e));
            } catch (RuntimeException | Error e) {
                // The provider may have come back with other data.
                checkWanted = true;
                tails.close();
                throw e;
            }
            return Duration.ZERO;
        }

        private void replay(Sink.Replay replay) {
            Map<Partition, Long> ends = Map.copyOf(positions);
            Bookmark read = new Bookmark(new HashMap<>(), new HashMap<>());
            try (Tails past = new Tails(sources, read, helpers)) {
                while (ends.entrySet().stream()
                        .anyMatch(end -> read.positions().getOrDefault(end.getKey(), History.START) < end.getValue())) {
                    if (!loop.isRunning()) {
                        return;
                    }
                    past.feed((batch, mayRepeat) -> {
                        replay.accept(
                                batch.stream()
                                        .filter(event ->
                                                event.position() <= ends.getOrDefault(event.partition(), History.START))
                                        .toList(),
                                mayRepeat);
                        loop.progressed();
                    });
                }
            }
            replay.finish();
        }

        @Override
        public void finish() {
            goals.forEach(Goal::end);
            tails.close();
            if (halt == null && !checkWanted && sink.wantsCheckpoint(Sink.Stage.STOPPING)) {
                verify();
                sink.checkpoint(bookmark);
            }
        }
    }
}
