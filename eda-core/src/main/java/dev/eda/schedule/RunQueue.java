package dev.eda.schedule;

import static java.util.Objects.requireNonNull;

import dev.eda.workers.EngineClock;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The scheduler's state, without its threads: which tasks wait, and which may run next. Listeners take turns, and so
 * do the lanes of each. The caller provides the lock.
 */
final class RunQueue {

    static final class Lane {
        final Object key;
        final Deque<Task> tasks = new ArrayDeque<>(2);

        /** Whether it is running, sleeping, or in line to run. */
        boolean scheduled;

        /** How many tasks at its head are running. */
        int running;

        Lane(Object key) {
            this.key = key;
        }
    }

    /** One listener's part. */
    static final class Line {
        final String listenerId;
        final Deque<Lane> runnable = new ArrayDeque<>();
        int tasks;
        int running;
        int shares;
        long runningBytes;
        long finished;

        /** Whether it is in line for a turn, or sleeping. */
        boolean scheduled;

        /** Nothing starts before this time. */
        @Nullable
        Instant throttledUntil;

        /** When the batch that is filling goes out anyway. */
        @Nullable
        Instant gatherUntil;

        Line(String listenerId) {
            this.listenerId = listenerId;
        }
    }

    /** What one worker has taken. It is reused from one run to the next. */
    static final class Run {
        final List<Task> tasks = new ArrayList<>();
        private final List<Lane> lanes = new ArrayList<>();
        private long bytes;
        private int maxTasks;
    }

    private record Timer(Instant at, long sequence, Object sleeper) {}

    private final EngineClock clock;
    private final Scheduler.Shares shares;
    private final long maxRunningBytes;
    private final Map<Object, Lane> lanes = new HashMap<>();
    private final Map<String, Line> lines = new LinkedHashMap<>();
    private final Deque<Line> turns = new ArrayDeque<>();
    private final Queue<Timer> timers =
            new PriorityQueue<>(Comparator.comparing(Timer::at).thenComparingLong(Timer::sequence));
    private long timerCount;
    private int sharesTaken;
    private int events;
    private long finished;

    RunQueue(EngineClock clock, Scheduler.Shares shares, long maxRunningBytes) {
        this.clock = clock;
        this.shares = shares;
        this.maxRunningBytes = maxRunningBytes;
    }

    void add(Task task) {
        if (task.siblings == null || task.siblings.tasks.get(0).equals(task)) {
            events++;
        }
        Line line = lineOf(task);
        line.tasks++;
        Lane lane = lanes.computeIfAbsent(task.lane, Lane::new);
        lane.tasks.add(task);
        schedule(lane);
        if (line.gatherUntil != null) {
            schedule(line);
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
        Set<Object> withNewHead = new HashSet<>();
        List<Task> removed = new ArrayList<>();
        for (Lane lane : changed) {
            if (lane.running == 0 && leaving.contains(lane.tasks.element())) {
                withNewHead.add(lane);
                lane.scheduled = false;
            }
            lane.tasks.stream().limit(lane.running).forEach(leaving::remove);
            lane.tasks.removeIf(task -> leaving.contains(task) && removed.add(task));
        }
        timers.removeIf(timer -> withNewHead.contains(timer.sleeper()));
        removed.stream().map(this::lineOf).distinct().forEach(line -> line.runnable.removeIf(withNewHead::contains));
        changed.stream().filter(lane -> lane.tasks.isEmpty()).forEach(lane -> lanes.remove(lane.key));
        for (Task task : removed) {
            task.finished = true;
            retire(task, lineOf(task));
        }
        changed.stream().filter(lane -> !lane.tasks.isEmpty()).forEach(this::schedule);
        removed.forEach(this::scheduleSiblings);
    }

    private void schedule(Lane lane) {
        Task head = lane.tasks.element();
        if (lane.scheduled || !head.mayStart()) {
            return;
        }
        lane.scheduled = true;
        Instant resumeAt = head.resumeAt;
        head.resumeAt = null;
        if (resumeAt != null && resumeAt.isAfter(clock.now())) {
            timers.add(new Timer(resumeAt, timerCount++, lane));
        } else {
            Line line = lineOf(head);
            line.runnable.add(lane);
            schedule(line);
        }
    }

    private void schedule(Line line) {
        if (!line.scheduled && hasWork(line)) {
            line.scheduled = true;
            turns.add(line);
        }
    }

    /** Whether it could start a run, if the shares allow that. */
    private boolean hasWork(Line line) {
        Lane next = line.runnable.peek();
        if (next == null || line.throttledUntil != null) {
            return false;
        }
        Task head = next.tasks.element();
        return line.running < head.slots.concurrency()
                && (line.running == 0 || line.runningBytes + head.bytes <= maxRunningBytes)
                && (head.slots.maxWait().isZero() || head.hasWaitedForBatch || hasGathered(line, head.slots));
    }

    private boolean hasGathered(Line line, Slots slots) {
        if (line.tasks >= slots.maxBatch() * (line.running + 1L)) {
            return true;
        }
        if (line.gatherUntil == null) {
            line.gatherUntil = clock.now().plus(slots.maxWait());
            timers.add(new Timer(line.gatherUntil, timerCount++, line));
        }
        return !line.gatherUntil.isAfter(clock.now());
    }

    /** The first listener in line that may start a run now. */
    private @Nullable Line next() {
        for (Iterator<Line> waiting = turns.iterator(); waiting.hasNext(); ) {
            Line line = waiting.next();
            if (!hasWork(line)) {
                line.scheduled = false;
                waiting.remove();
            } else if (!lacksShare(line)) {
                return line;
            }
        }
        return null;
    }

    /** To be asked of a listener that has a lane in line. */
    boolean lacksShare(Line line) {
        return line.runnable.element().tasks.element().slots.needsShare()
                && sharesTaken >= (line.shares == 0 ? shares.max() : shares.usual());
    }

    boolean hasRunnable() {
        return !turns.isEmpty() && next() != null;
    }

    /** Fills the empty run, and returns false if nothing may start. */
    boolean take(Run run) {
        Line line = next();
        if (line == null) {
            return false;
        }
        turns.remove(line);
        line.scheduled = false;
        Task first = line.runnable.element().tasks.element();
        Slots slots = first.slots;
        run.maxTasks = first.maxBatch();
        // Unless it has waited to be full, a batch takes only its part of the lanes, so that the other slots have some.
        int maxLanes = slots.batchesOneLane()
                ? 1
                : slots.maxWait().isZero()
                        ? Math.max(first.minLanes(), (line.runnable.size() - 1) / slots.concurrency() + 1)
                        : slots.maxBatch();
        do {
            Lane lane = line.runnable.remove();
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
        } while (run.lanes.size() < maxLanes
                && !line.runnable.isEmpty()
                && fits(line.runnable.element().tasks.element(), run));
        line.running++;
        line.runningBytes += run.bytes;
        if (line.runnable.isEmpty()) {
            line.gatherUntil = null;
        }
        if (slots.needsShare()) {
            line.shares++;
            sharesTaken++;
        }
        schedule(line);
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
        Line line = lineOf(first);
        line.running--;
        line.runningBytes -= run.bytes;
        if (first.slots.needsShare()) {
            line.shares--;
            sharesTaken--;
        }
        for (Task task : run.tasks) {
            if (task.holdsUpListener) {
                throttle(line, task);
            }
        }
        for (Lane lane : run.lanes) {
            giveBack(lane, line);
        }
        for (Task task : run.tasks) {
            scheduleSiblings(task);
        }
        schedule(line);
        finished += run.tasks.size();
        run.tasks.clear();
        run.lanes.clear();
        run.bytes = 0;
    }

    private void throttle(Line line, Task task) {
        if (line.throttledUntil == null) {
            line.throttledUntil = requireNonNull(task.resumeAt);
            timers.add(new Timer(task.resumeAt, timerCount++, line));
        }
        task.resumeAt = null;
    }

    private void giveBack(Lane lane, Line line) {
        for (Iterator<Task> ran = lane.tasks.iterator(); lane.running > 0; lane.running--) {
            Task task = ran.next();
            if (task.finished) {
                ran.remove();
                line.finished++;
                retire(task, line);
            }
        }
        Task head = lane.tasks.peek();
        if (head == null) {
            lanes.remove(lane.key);
        } else if (head.holdsUpListener) {
            // It hasn't had its turn, so it keeps its place.
            head.holdsUpListener = false;
            line.runnable.addFirst(lane);
        } else {
            lane.scheduled = false;
            schedule(lane);
        }
    }

    private void retire(Task task, Line line) {
        line.tasks--;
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
        Instant now = clock.now();
        while (!timers.isEmpty() && !timers.element().at().isAfter(now)) {
            Timer timer = timers.remove();
            if (timer.sleeper() instanceof Lane lane) {
                lane.scheduled = false;
                schedule(lane);
            } else if (timer.sleeper() instanceof Line line) {
                if (timer.at().equals(line.throttledUntil)) {
                    line.throttledUntil = null;
                }
                schedule(line);
            }
        }
    }

    @Nullable
    Instant nextWakeUp() {
        return timers.isEmpty() ? null : timers.element().at();
    }

    /** Whether the lane has tasks. */
    boolean isInUse(Object key) {
        return lanes.containsKey(key);
    }

    boolean sleepsBeyond(Object key, Instant time) {
        Lane lane = lanes.get(key);
        return timers.stream()
                .anyMatch(timer -> timer.sleeper().equals(lane) && timer.at().isAfter(time));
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

    Collection<Line> lines() {
        return lines.values();
    }

    private Line lineOf(Task task) {
        if (task.line == null) {
            task.line = lines.computeIfAbsent(task.slots.listenerId(), Line::new);
        }
        return task.line;
    }
}
