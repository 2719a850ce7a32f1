package dev.eda.schedule;

import dev.eda.spi.Workload;
import dev.eda.store.ListenerBacklog;
import dev.eda.workers.EngineClock;
import dev.eda.workers.Loop;
import dev.eda.workers.Stopwatch;
import dev.eda.workers.Workers;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * Runs tasks on worker threads. Each listener has slots of its own, so one that is slow or hung delays no other. A task
 * that waits for its turn or for a time holds no thread. Thread-safe.
 */
public final class Scheduler {

    private static final Log log = LogFactory.getLog(Scheduler.class);

    /** Workers that need less than this for a task would only get in each other's way if there were more. */
    private static final long QUICK_NANOS = TimeUnit.MICROSECONDS.toNanos(10);

    private static final Duration STAND_BY = Duration.ofNanos(200_000);

    /** An executor may drop a task without a word, so a worker that hasn't begun by then is asked for again. */
    private static final Duration START_TIMEOUT = Duration.ofSeconds(1);

    /** The lock is held for a moment at a time, far less than it takes to put a thread to sleep and wake it. */
    private static final int SPINS = 200;

    /** A listener's events are on the heap several times over while they are read and handled. */
    private static final long MAX_RUNNING_BYTES = Runtime.getRuntime().maxMemory() / 32;

    // What a change needs to have started once the lock is released.
    private static final int WORKER = 1;
    private static final int TIMER = 2;

    /**
     * Something that listeners share, such as connections.
     *
     * @param usual how many they may hold between them
     * @param max up to how many a listener that holds none may still take one, so that no others can shut it out
     */
    public record Shares(int usual, int max) {
        public static final Shares UNLIMITED = new Shares(Integer.MAX_VALUE, Integer.MAX_VALUE);
    }

    /**
     * How one listener is getting on.
     *
     * @param waiting whether it has lanes that only lack a slot
     * @param finished how many of its tasks have finished so far
     * @param heldUp the tenants that wait for their rate, or whose running attempts are all stuck
     */
    public record Load(int tasks, int running, boolean waiting, long finished, Set<String> heldUp) {}

    private final Workers workers;
    private final EngineClock clock;
    private final Executor executor;
    private final ReentrantLock lock = new ReentrantLock();
    private final Condition progress = lock.newCondition();
    private final RunQueue queue;
    private final Loop timer;
    private final Stopwatch sinceLook;
    private final Stopwatch sinceStart;

    private volatile int pending;
    private int threads;
    private boolean workerStarting;
    private int wakeWaitersBelow;
    private long finishedWhenLooked;
    private @Nullable Instant timerSetFor;

    public Scheduler(Workers workers, Executor executor, Shares shares) {
        this.workers = workers;
        this.clock = workers.clock();
        this.executor = executor;
        this.queue = new RunQueue(clock, shares, MAX_RUNNING_BYTES);
        this.sinceLook = workers.stopwatch();
        this.sinceStart = workers.stopwatch();
        this.timer = workers.loop("eda-scheduler", this::wakeSleepers);
        clock.onAdvance(timer::wakeUp);
    }

    /** Starts the thread that wakes sleeping tasks. It otherwise starts with the first of them. */
    public void start() {
        timer.start();
    }

    public void close() {
        timer.requestStop();
    }

    public void submit(List<? extends Task> tasks) {
        update(() -> tasks.forEach(queue::add));
    }

    /** To be called when submitted tasks have become ready. */
    public void reconsider(List<? extends Task> tasks) {
        update(() -> tasks.forEach(queue::reconsider));
    }

    /** Takes out those of the tasks that aren't running. */
    public void withdraw(List<? extends Task> tasks) {
        if (!tasks.isEmpty()) {
            update(() -> queue.remove(tasks));
        }
    }

    /** How many events are queued or running. */
    public int pending() {
        return pending;
    }

    public boolean isInUse(Object lane) {
        return locked(() -> queue.isInUse(lane));
    }

    /** Whether the lane waits for a time that is after this one. */
    public boolean sleepsBeyond(Object lane, Instant time) {
        return locked(() -> queue.sleepsBeyond(lane, time));
    }

    /** How much has run so far. */
    public long finished() {
        return locked(queue::finished);
    }

    /** By listener, for those that have tasks. */
    public Map<String, Load> loads() {
        return locked(() -> queue.listeners().stream()
                .filter(listener -> listener.tasks > 0)
                .collect(Collectors.toMap(listener -> listener.listenerId, ListenerQueue::load)));
    }

    /** By listener, for those that have tasks. The text says what a share is, such as "a connection". */
    public Map<String, ListenerBacklog> backlogs(String share) {
        return locked(() -> QueueBacklogs.of(queue, share));
    }

    /** Waits until fewer events than this are pending, and returns false if that doesn't happen in time. */
    public boolean awaitFewerThan(int count, Duration timeout) throws InterruptedException {
        acquire();
        try {
            long nanos = TimeUnit.NANOSECONDS.convert(timeout);
            while (pending >= count && nanos > 0) {
                wakeWaitersBelow = Math.max(wakeWaitersBelow, count);
                nanos = progress.awaitNanos(nanos);
            }
            return pending < count;
        } finally {
            lock.unlock();
        }
    }

    /** A task that sleeps isn't busy, and neither are those behind it. */
    public Workload workload() {
        return locked(() -> {
            Instant next = queue.nextWakeUp();
            boolean busy = threads > 0 || workerStarting || (next != null && !next.isAfter(clock.now()));
            return new Workload(busy, pending > 0 ? next : null, null);
        });
    }

    /** It also asks for a worker again if the last one never came. */
    private Duration wakeSleepers() {
        update(() -> {
            workerStarting &= !sinceStart.hasReached(START_TIMEOUT);
            queue.wakeSleepers();
        });
        Instant next = locked(() -> Optional.ofNullable(timerSetFor)).orElse(Instant.MAX);
        Instant now = clock.now();
        return next.isBefore(now.plus(START_TIMEOUT)) ? Duration.between(now, next) : START_TIMEOUT;
    }

    private void update(Runnable change) {
        int needs;
        acquire();
        try {
            change.run();
            needs = afterChange();
        } finally {
            lock.unlock();
        }
        provide(needs);
    }

    private int afterChange() {
        pending = queue.events();
        if (pending < wakeWaitersBelow) {
            wakeWaitersBelow = 0;
            progress.signalAll();
        }
        Instant next = queue.nextWakeUp();
        boolean sooner = next != null && (timerSetFor == null || next.isBefore(timerSetFor));
        timerSetFor = next;
        return (claimWorker() ? WORKER : 0) | (sooner ? TIMER : 0);
    }

    private void provide(int needs) {
        if ((needs & TIMER) != 0) {
            timer.start();
            timer.wakeUp();
        }
        if ((needs & WORKER) != 0) {
            try {
                executor.execute(this::work);
            } catch (RejectedExecutionException e) {
                // The events are already accepted, so a full or closing executor can't be allowed to strand them.
                workers.startThread("eda-overflow", this::work);
            }
        }
    }

    /** Workers start one after another, so that quick listeners don't wake threads that would find nothing to do. */
    private boolean claimWorker() {
        boolean needed = !workerStarting && queue.hasRunnable();
        if (needed) {
            workerStarting = true;
            sinceStart.restart();
            isQuickSinceLastLook();
        }
        return needed;
    }

    private boolean isQuickSinceLastLook() {
        boolean quick = (queue.finished() - finishedWhenLooked) * QUICK_NANOS
                > sinceLook.elapsed().toNanos() * Math.max(1, threads);
        sinceLook.restart();
        finishedWhenLooked = queue.finished();
        return quick;
    }

    private void work() {
        // While it stands by no other is started, which spares publishers the cost of waking threads.
        while (locked(this::isQuickSinceLastLook)) {
            workers.pause(STAND_BY);
        }
        RunQueue.Run run = new RunQueue.Run();
        while (exchange(run)) {
            try {
                run.tasks.get(0).run(run.tasks);
            } catch (RuntimeException | Error e) {
                run.tasks.forEach(Task::finish);
                log.error("Delivery failed inside EDA", e);
            }
            // A listener's interrupt flag would fail the next listener on this thread.
            Thread.interrupted();
        }
    }

    /** Gives back the last run and takes the next, under one lock. Returns false if there is none. */
    private boolean exchange(RunQueue.Run run) {
        boolean taken;
        int needs;
        acquire();
        try {
            if (run.tasks.isEmpty()) {
                workerStarting = false;
                threads++;
            } else {
                queue.giveBack(run);
            }
            taken = queue.take(run);
            if (!taken) {
                threads--;
            }
            needs = afterChange();
        } finally {
            lock.unlock();
        }
        provide(needs);
        return taken;
    }

    private void acquire() {
        for (int spin = 0; spin < SPINS; spin++) {
            if (lock.tryLock()) {
                return;
            }
            Thread.onSpinWait();
        }
        lock.lock();
    }

    private <T> T locked(Supplier<T> action) {
        acquire();
        try {
            return action.get();
        } finally {
            lock.unlock();
        }
    }
}
