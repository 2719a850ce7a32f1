package dev.eda.consume;

import dev.eda.workers.Stopwatch;
import dev.eda.workers.Workers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds the event that makes the JVM exit. After repeated crashes, attempts are for a while recorded in their rows
 * before they begin. An event whose attempt has a record and no end is a suspect, and then runs with no other beside
 * it, so that a further crash can only be its own. Thread-safe.
 */
final class CrashGuard {

    /** The first attempt without an end may have run beside the cause. The second ran alone. */
    static final int MAX_CRASHES = 2;

    /** One crash says nothing, since instances are killed for many reasons. */
    private static final int CAREFUL_AFTER_CRASHES = 2;

    /** The cause is among the first events of a partition, which weren't acknowledged. */
    private static final Duration CAREFUL_FOR = Duration.ofSeconds(30);

    /** An attempt that has lasted this long may be hung, and nobody waits for it any more. */
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(20);

    private static final Duration SUSPECT_RETURNS_WITHIN = Duration.ofSeconds(1);

    /** A recorded attempt that is under way. */
    final class Pass implements AutoCloseable {
        private final boolean suspect;
        private final Stopwatch age = workers.stopwatch();

        private Pass(boolean suspect) {
            this.suspect = suspect;
        }

        @Override
        public void close() {
            synchronized (CrashGuard.this) {
                passes.remove(this);
            }
        }
    }

    private final Workers workers;
    private final List<Pass> passes = new ArrayList<>();
    private volatile @Nullable Stopwatch sinceCareful;
    private @Nullable Stopwatch sinceSuspectRefused;

    CrashGuard(Workers workers) {
        this.workers = workers;
    }

    /** To be called when partitions have been gained, with the number of the group's instances that have lately died. */
    void noteCrashes(int count) {
        if (count >= CAREFUL_AFTER_CRASHES) {
            sinceCareful = workers.stopwatch();
        }
    }

    /** Whether every attempt is recorded first. */
    boolean isCareful() {
        Stopwatch since = sinceCareful;
        if (since != null && since.hasReached(CAREFUL_FOR)) {
            sinceCareful = null;
        }
        return sinceCareful != null;
    }

    /** Returns null if the attempt has to wait for others. */
    synchronized @Nullable Pass enter(boolean suspect) {
        boolean givesWay =
                !suspect && sinceSuspectRefused != null && !sinceSuspectRefused.hasReached(SUSPECT_RETURNS_WITHIN);
        if (givesWay
                || passes.stream()
                        .anyMatch(other -> (suspect || other.suspect) && !other.age.hasReached(LONGEST_WAIT))) {
            sinceSuspectRefused = suspect ? workers.stopwatch() : sinceSuspectRefused;
            return null;
        }
        Pass pass = new Pass(suspect);
        passes.add(pass);
        return pass;
    }

    /** The failure of the dead letter that a suspect ends as. */
    static final class ProcessEndedException extends RuntimeException {

        private static final long serialVersionUID = 1;

        ProcessEndedException() {
            super("The process ended during each of the last " + MAX_CRASHES
                    + " attempts at this event, as it does on an OutOfMemoryError or System.exit");
        }
    }
}
