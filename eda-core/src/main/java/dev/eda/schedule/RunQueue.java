package dev.eda.schedule;

import static java.util.Objects.requireNonNull;

import dev.eda.workers.EngineClock;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The scheduler's state, without its threads: which tasks wait, and which may run next. Listeners take turns, and so do
 * the tenants of each, and the lanes of each tenant. The caller provides the lock.
 */
final class RunQueue {

    /** What one worker has taken. It is reused from one run to the next. */
    static final class Run {
        final List<Task> tasks = new ArrayList<>();
        private final List<Lane> lanes = new ArrayList<>();
        private long bytes;
        private int maxTasks;
    }

    private final Sleepers sleepers;
    private final Scheduler.Shares shares;
    private final long maxRunningBytes;
    private final Map<Object, Lane> lanes = new HashMap<>();
    private final Map<String, ListenerQueue> listeners = new LinkedHashMap<>();
    private final Deque<ListenerQueue> turns = new ArrayDeque<>();
    private int sharesTaken;
    private int events;
    private long finished;

    RunQueue(EngineClock clock, Scheduler.Shares shares, long maxRunningBytes) {
        this.sleepers = new Sleepers(clock);
        this.shares = shares;
        this.maxRunningBytes = maxRunningBytes;
    }

    void add(Task task) {
        if (task.siblings == null || task.siblings.tasks.get(0).equals(task)) {
            events++;
        }
        ListenerQueue listener = listeners.get(task.slots.listenerId());
        if (listener == null) {
            listener = new ListenerQueue(task.slots.listenerId(), sleepers, maxRunningBytes);
            listeners.put(listener.listenerId, listener);
        }
        TenantQueue queue = listener.add(task);
        task.queue = queue;
        Lane lane = lanes.computeIfAbsent(task.lane, Lane::new);
        lane.tasks.add(task);
        schedule(lane);
        if (queue.gatherUntil != null) {
            schedule(queue);
        }
    }

    void reconsider(Task task) {
        Lane lane = lanes.get(task.lane);
        if (lane != null) {
            schedule(lane);
        }
    }

    /** Takes tasks out that aren't running. */
    void remove(Collection<? extends Task> tasks) {
        Set<Task> leaving = new HashSet<>(tasks);
        Set<Lane> changed = new LinkedHashSet<>();
        tasks.stream()
                .map(task -> lanes.get(task.lane))
                .filter(Objects::nonNull)
                .forEach(changed::add);
        Set<Lane> withNewHead = new HashSet<>();
        List<Task> removed = new ArrayList<>();
        for (Lane lane : changed) {
            if (lane.running == 0 && leaving.contains(lane.tasks.element())) {
                withNewHead.add(lane);
                lane.scheduled = false;
            }
            lane.tasks.stream().limit(lane.running).forEach(leaving::remove);
            lane.tasks.removeIf(task -> leaving.contains(task) && removed.add(task));
        }
        sleepers.removeAll(withNewHead);
        List<TenantQueue> queues =
                removed.stream().map(RunQueue::queueOf).distinct().toList();
        queues.forEach(queue -> queue.runnable.removeIf(withNewHead::contains));
        changed.stream().filter(lane -> lane.tasks.isEmpty()).forEach(lane -> lanes.remove(lane.key));
        for (Task task : removed) {
            task.finished = true;
            retire(task);
        }
        changed.stream().filter(lane -> !lane.tasks.isEmpty()).forEach(this::schedule);
        removed.forEach(this::scheduleSiblings);
        queues.forEach(this::schedule);
    }

    private void schedule(Lane lane) {
        Task head = lane.tasks.element();
        if (lane.scheduled || !head.mayStart()) {
            return;
        }
        lane.scheduled = true;
        Instant resumeAt = head.resumeAt;
        head.resumeAt = null;
        if (resumeAt != null && resumeAt.isAfter(sleepers.now())) {
            sleepers.add(resumeAt, lane);
        } else {
            queueOf(head).runnable.add(lane);
            schedule(queueOf(head));
        }
    }

    private void schedule(TenantQueue queue) {
        queue.listener.line(queue);
        schedule(queue.listener);
    }

    private void schedule(ListenerQueue listener) {
        if (!listener.scheduled && listener.next() != null) {
            listener.scheduled = true;
            turns.add(listener);
        }
    }

    /** The tenant whose turn it is, of the first listener in line that may start a run now. */
    private @Nullable TenantQueue next() {
        for (Iterator<ListenerQueue> waiting = turns.iterator(); waiting.hasNext(); ) {
            ListenerQueue listener = waiting.next();
            TenantQueue queue = listener.next();
            if (queue == null) {
                listener.scheduled = false;
                waiting.remove();
                continue;
            }
            queue = lacksShare(queue) ? listener.firstThatMayTakeSpareShare() : queue;
            if (queue != null && !lacksShare(queue)) {
                return queue;
            }
        }
        return null;
    }

    /** To be asked of a tenant that has a lane in line. */
    boolean lacksShare(TenantQueue queue) {
        return queue.next().slots.needsShare()
                && sharesTaken >= (queue.listener.needsSpareShare(queue) ? shares.max() : shares.usual());
    }

    boolean hasRunnable() {
        return !turns.isEmpty() && next() != null;
    }

    /** Fills the empty run, and returns false if nothing may start. */
    boolean take(Run run) {
        TenantQueue queue = next();
        if (queue == null) {
            return false;
        }
        ListenerQueue listener = queue.listener;
        turns.remove(listener);
        listener.scheduled = false;
        Task first = queue.next();
        Slots slots = first.slots;
        run.maxTasks = first.maxBatch();
        // Unless it has waited to be full, a batch takes only its part of the lanes, so that the other slots have some.
        int maxLanes = slots.batchesOneLane()
                ? 1
                : slots.maxWait().isZero()
                        ? Math.max(
                                first.minLanes(), (queue.runnable.size() - 1) / listener.slotsForEachTenant(slots) + 1)
                        : slots.maxBatch();
        do {
            Lane lane = queue.runnable.remove();
            run.lanes.add(lane);
            for (Task task : lane.tasks) {
                if (!run.tasks.isEmpty() && !(fits(task, run) && (lane.running == 0 || task.joinsOwnLane()))) {
                    break;
                }
                run.tasks.add(task);
                task.hasWaitedForBatch = true;
                run.bytes += task.bytes;
                lane.running++;
            }
        } while (run.lanes.size() < maxLanes && !queue.runnable.isEmpty() && fits(queue.next(), run));
        listener.started(queue, run.bytes);
        if (slots.needsShare()) {
            listener.shares++;
            sharesTaken++;
        }
        schedule(listener);
        return true;
    }

    private boolean fits(Task task, Run run) {
        Task first = run.tasks.get(0);
        return run.tasks.size() < run.maxTasks
                && run.bytes + task.bytes <= maxRunningBytes
                && task.joins(first)
                && task.mayStart();
    }

    /** Takes back what has run, and empties the run. */
    void giveBack(Run run) {
        Task first = run.tasks.get(0);
        TenantQueue queue = queueOf(first);
        queue.listener.ended(queue, run.bytes);
        if (first.slots.needsShare()) {
            queue.listener.shares--;
            sharesTaken--;
        }
        for (Task task : run.tasks) {
            if (task.holdsUp != Task.Waiters.LANE) {
                throttle(queue, task);
            }
        }
        for (Lane lane : run.lanes) {
            giveBack(lane, queue);
        }
        for (Task task : run.tasks) {
            scheduleSiblings(task);
        }
        schedule(queue);
        finished += run.tasks.size();
        run.tasks.clear();
        run.lanes.clear();
        run.bytes = 0;
    }

    private void throttle(TenantQueue queue, Task task) {
        Instant until = requireNonNull(task.resumeAt);
        if (task.holdsUp == Task.Waiters.TENANT && queue.throttledUntil == null) {
            queue.throttledUntil = until;
            sleepers.add(until, queue);
        } else if (task.holdsUp == Task.Waiters.LISTENER && queue.listener.throttledUntil == null) {
            queue.listener.throttledUntil = until;
            sleepers.add(until, queue.listener);
        }
        task.resumeAt = null;
    }

    private void giveBack(Lane lane, TenantQueue queue) {
        for (Iterator<Task> ran = lane.tasks.iterator(); lane.running > 0; lane.running--) {
            Task task = ran.next();
            if (task.finished) {
                ran.remove();
                queue.listener.finished++;
                retire(task);
            }
        }
        Task head = lane.tasks.peek();
        if (head == null) {
            lanes.remove(lane.key);
        } else if (head.holdsUp != Task.Waiters.LANE) {
            // It hasn't had its turn, so it keeps its place, and so does its tenant.
            head.holdsUp = Task.Waiters.LANE;
            queue.runnable.addFirst(lane);
            queue.listener.lineFirst(queue);
        } else {
            lane.scheduled = false;
            schedule(lane);
        }
    }

    private void retire(Task task) {
        queueOf(task).listener.remove(queueOf(task));
        if (task.siblings == null || --task.siblings.unfinished == 0) {
            events--;
        }
    }

    private void scheduleSiblings(Task task) {
        if (task.siblings != null && task.siblings.ordered) {
            task.siblings.tasks.forEach(this::reconsider);
        }
    }

    /** Wakes whatever has slept long enough. */
    void wakeSleepers() {
        sleepers.wake((sleeper, at) -> {
            if (sleeper instanceof Lane lane) {
                lane.scheduled = false;
                schedule(lane);
            } else if (sleeper instanceof TenantQueue queue) {
                if (at.equals(queue.throttledUntil)) {
                    queue.throttledUntil = null;
                }
                schedule(queue);
            } else if (sleeper instanceof ListenerQueue listener) {
                listener.throttledUntil = null;
                schedule(listener);
            }
        });
    }

    @Nullable
    Instant nextWakeUp() {
        return sleepers.next();
    }

    /** Whether the lane has tasks. */
    boolean isInUse(Object key) {
        return lanes.containsKey(key);
    }

    boolean sleepsBeyond(Object key, Instant time) {
        return sleepers.sleepsBeyond(lanes.get(key), time);
    }

    /** How many events have tasks here. */
    int events() {
        return events;
    }

    /** How many times a task has run. */
    long finished() {
        return finished;
    }

    Collection<Lane> lanes() {
        return lanes.values();
    }

    Collection<ListenerQueue> listeners() {
        return listeners.values();
    }

    static TenantQueue queueOf(Task task) {
        return requireNonNull(task.queue);
    }
}
