package dev.eda.schedule;

import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One listener's work on one event. Tasks with equal lanes run one at a time, in the order of their submission. */
public abstract class Task {

    /** The tasks of one event. The scheduler's lock guards it. */
    static final class Siblings {
        final List<? extends Task> tasks;
        final boolean ordered;
        int unfinished;

        Siblings(List<? extends Task> tasks) {
            this.tasks = tasks;
            this.ordered = tasks.get(0).order() != tasks.get(tasks.size() - 1).order();
            this.unfinished = tasks.size();
        }
    }

    /** Who waits when a task does. */
    protected enum Waiters {
        LANE,
        /** All lanes that its tenant has at its listener. */
        TENANT,
        LISTENER
    }

    final Object lane;
    final Slots slots;
    final int bytes;

    // The scheduler reads these after a run, and under its lock otherwise.
    @Nullable
    Siblings siblings;

    @Nullable
    Instant resumeAt;

    @Nullable
    TenantQueue queue;

    Waiters holdsUp = Waiters.LANE;
    boolean finished;
    boolean letsLaterOnesRun;
    boolean hasWaitedForBatch;

    protected Task(Object lane, Slots slots, int bytes) {
        this.lane = lane;
        this.slots = slots;
        this.bytes = bytes;
    }

    /** Says that these tasks, which are sorted by their {@link #order()}, are those of one event. */
    public static void link(List<? extends Task> tasks) {
        if (tasks.size() > 1) {
            Siblings siblings = new Siblings(tasks);
            for (Task task : tasks) {
                task.siblings = siblings;
            }
        }
    }

    /** Runs this task and those that have joined it. Each that isn't {@linkplain #finish() finished} runs again. */
    protected abstract void run(List<Task> batch);

    /** While this is false, the lane waits without holding a thread. See {@link Scheduler#reconsider}. */
    protected boolean isReady() {
        return true;
    }

    /** Tenants take turns, and a batch has only one. All tasks of a lane have the same. */
    protected @Nullable String tenant() {
        return null;
    }

    /** Whether it can run in one batch with that task. */
    protected boolean joins(Task first) {
        return false;
    }

    /** How many tasks may run together if it is the first of them. */
    protected int maxBatch() {
        return slots.maxBatch();
    }

    /** How many lanes its batch takes, if there are so many, even though other slots could run some of them. */
    protected int minLanes() {
        return 1;
    }

    /** Whether that batch may also have the tasks that are ahead of it in its lane. */
    protected boolean joinsOwnLane() {
        return true;
    }

    /** A task waits until its event's tasks of a lower order have let it run. */
    protected int order() {
        return 0;
    }

    /** When its event arrived; null if it has none that is only here. */
    protected @Nullable Instant waitingSince() {
        return null;
    }

    /** What it waits for after an attempt that didn't succeed. */
    protected @Nullable String trouble() {
        return null;
    }

    protected final void finish() {
        finished = true;
    }

    /** Has it wait until then, without a thread. */
    protected final void resumeAt(Instant time, Waiters waiters) {
        resumeAt = time;
        holdsUp = waiters;
    }

    /** Lets its batch start without waiting to fill. A task that has had a turn never waits for that again. */
    protected final void skipWaitForBatch() {
        hasWaitedForBatch = true;
    }

    /** Finishing does this too. */
    protected final void letLaterOnesRun() {
        letsLaterOnesRun = true;
    }

    /** The tasks of the same event that wait for this one. */
    protected final Stream<? extends Task> laterOnes() {
        return siblings == null || !siblings.ordered
                ? Stream.empty()
                : siblings.tasks.stream().filter(other -> other.order() > order());
    }

    /** Those for which this one waits. */
    protected final Stream<? extends Task> earlierOnes() {
        return siblings == null || !siblings.ordered
                ? Stream.empty()
                : siblings.tasks.stream().filter(other -> other.order() < order());
    }

    public final Object lane() {
        return lane;
    }

    boolean mayStart() {
        if (siblings != null && siblings.ordered) {
            for (Task other : siblings.tasks) {
                if (other.order() < order() && !other.finished && !other.letsLaterOnesRun) {
                    return false;
                }
            }
        }
        return isReady();
    }
}
