package dev.eda.consume;

import dev.eda.spi.EngineClock;
import dev.eda.spi.Stopwatch;
import dev.eda.spi.Workers;
import dev.eda.spi.Workload;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Runs different keys at once, and each key's work one at a time and in order. Thread-safe. */
public final class Lanes {

    private static final Log log = LogFactory.getLog(Lanes.class);
    private static final int MAX_BATCH = 500;

    /** Workers that need less than this for an event would only get in each other's way if there were more. */
    private static final long QUICK_NANOS = TimeUnit.MICROSECONDS.toNanos(10);

    private static final Duration STAND_BY = Duration.ofNanos(200_000);

    /** An executor may drop a task without a word, so a worker that hasn't begun by then is asked for again. */
    private static final Duration START_TIMEOUT = Duration.ofSeconds(1);

    /** The lock is held for a moment at a time, far less than it takes to put a thread to sleep and wake it. */
    private static final int SPINS = 200;

    private static final class Lane {
        final Object key;
        final Deque<Work> queue = new ArrayDeque<>(2);

        /** Whether it is running, or is in line to. */
        boolean scheduled;

        Lane(Object key) {
            this.key = key;
        }
    }

    private final Workers workers;
    private final Executor executor;
    private final int concurrency;
    private final Consumer<List<Work>> runner;

    private final ReentrantLock lock = new ReentrantLock();
    private final Condition progress = lock.newCondition();
    private final Map<Object, Lane> lanes = new HashMap<>();
    private final Deque<Lane> runnable = new ArrayDeque<>();
    private final Set<Thread> threads = new HashSet<>();
    private final AtomicInteger pending = new AtomicInteger();
    private boolean workerStarting;
    private boolean open;
    private int wakeWaitersBelow;
    private long finished;
    private final Stopwatch sinceLook;
    private final Stopwatch sinceStart;
    private long finishedWhenLooked;

    /** Creates lanes that only queue until they are {@linkplain #open() opened}. */
    public Lanes(Workers workers, Executor executor, int concurrency, Consumer<List<Work>> runner) {
        this.workers = workers;
        this.sinceLook = workers.stopwatch();
        this.sinceStart = workers.stopwatch();
        this.executor = executor;
        this.concurrency = concurrency;
        this.runner = runner;
    }

    public void open() {
        update(() -> open = true);
    }

    public void submit(List<? extends Work> batch) {
        update(() -> {
            pending.addAndGet(batch.size());
            for (Work work : batch) {
                Lane lane = lanes.computeIfAbsent(work.lane(), Lane::new);
                lane.queue.add(work);
                schedule(lane);
            }
        });
    }

    /** To be called when submitted work has become ready. */
    public void reconsider(List<? extends Work> batch) {
        update(() -> {
            for (Work work : batch) {
                Lane lane = lanes.get(work.lane());
                if (lane != null) {
                    schedule(lane);
                }
            }
        });
    }

    /** Asks for a worker again if the last one never came. Any submission does that too. */
    public void ensureWorker() {
        update(() -> {});
    }

    /** How much is queued or running. */
    public int pending() {
        return pending.get();
    }

    public boolean isInUse(Object lane) {
        return locked(() -> lanes.containsKey(lane));
    }

    /** How much has run so far. */
    public long finished() {
        return locked(() -> finished);
    }

    /** Waits until less than this is pending, and returns false if that doesn't happen in time. */
    public boolean awaitFewerThan(int count, Duration timeout) throws InterruptedException {
        acquire();
        try {
            long nanos = TimeUnit.NANOSECONDS.convert(timeout);
            while (pending.get() >= count && nanos > 0) {
                wakeWaitersBelow = Math.max(wakeWaitersBelow, count);
                nanos = progress.awaitNanos(nanos);
            }
            return pending.get() < count;
        } finally {
            lock.unlock();
        }
    }

    /** A worker that sleeps until a retry isn't busy, and neither is the work behind it. */
    public Workload workload(EngineClock clock) {
        return locked(() -> threads.stream()
                .map(clock::wakeTimeOf)
                .map(wakeTime -> new Workload(wakeTime == null, wakeTime, null))
                .reduce(new Workload(workerStarting, null, null), Workload::and));
    }

    private void schedule(Lane lane) {
        if (!lane.scheduled && lane.queue.element().isReady()) {
            lane.scheduled = true;
            runnable.add(lane);
        }
    }

    private void update(Runnable change) {
        boolean needsWorker = locked(() -> {
            change.run();
            return claimWorker();
        });
        if (needsWorker) {
            startWorker();
        }
    }

    /** Workers start one after another, so that quick listeners don't wake threads that would find nothing to do. */
    private boolean claimWorker() {
        boolean needed = open
                && !runnable.isEmpty()
                && threads.size() < concurrency
                && (!workerStarting || sinceStart.hasReached(START_TIMEOUT));
        if (needed) {
            workerStarting = true;
            sinceStart.restart();
            isQuickSinceLastLook();
        }
        return needed;
    }

    private boolean isQuickSinceLastLook() {

        boolean quick = (finished - finishedWhenLooked) * QUICK_NANOS
                > sinceLook.elapsed().toNanos() * Math.max(1, threads.size());
        sinceLook.restart();
        finishedWhenLooked = finished;
        return quick;
    }

    private void startWorker() {
        try {
            executor.execute(this::work);
        } catch (RejectedExecutionException e) {
            // The events are already accepted, so a full or closing executor can't be allowed to strand them.
            workers.startThread("eda-overflow", this::work);
        }
    }

    private void work() {
        // While it stands by no other is started, which spares publishers the cost of waking threads.
        while (locked(this::isQuickSinceLastLook)) {
            workers.pause(STAND_BY);
        }
        List<Lane> taken = new ArrayList<>();
        List<Work> run = new ArrayList<>();
        while (exchange(taken, run)) {
            try {
                runner.accept(run);
            } catch (RuntimeException | Error e) {
                log.error("Delivery failed inside EDA", e);
            }
            // A listener's interrupt flag would fail the next listener on this thread.
            Thread.interrupted();
        }
    }

    /** Gives back the last run and takes the next, under one lock. Returns false if there is none. */
    private boolean exchange(List<Lane> taken, List<Work> run) {
        boolean needsWorker;
        acquire();
        try {
            if (run.isEmpty()) {
                workerStarting = false;
                // It may be one that was given up on, and has come after all.
                if (threads.size() >= concurrency) {
                    return false;
                }
                threads.add(Thread.currentThread());
            }
            giveBack(taken, run);
            if (runnable.isEmpty()) {
                threads.remove(Thread.currentThread());
                return false;
            }
            take(taken, run);
            needsWorker = claimWorker();
        } finally {
            lock.unlock();
        }
        if (needsWorker) {
            startWorker();
        }
        return true;
    }

    private void giveBack(List<Lane> taken, List<Work> run) {
        for (Lane lane : taken) {
            lane.scheduled = false;
            if (lane.queue.isEmpty()) {
                lanes.remove(lane.key);
            } else {
                schedule(lane);
            }
        }
        finished += run.size();
        if (pending.addAndGet(-run.size()) < wakeWaitersBelow) {
            wakeWaitersBelow = 0;
            progress.signalAll();
        }
        taken.clear();
        run.clear();
    }

    /** A batch takes only its share of the lanes, so that the other workers have some too. */
    private void take(List<Lane> taken, List<Work> run) {
        int share = (runnable.size() - 1) / concurrency + 1;
        if (!isNextForBatch(runnable.element())) {
            taken.add(runnable.remove());
            run.add(taken.get(0).queue.remove());
            return;
        }
        while (taken.size() < share && run.size() < MAX_BATCH && isNextForBatch(runnable.element())) {
            Lane lane = runnable.remove();
            taken.add(lane);
            while (run.size() < MAX_BATCH && isNextForBatch(lane)) {
                run.add(lane.queue.remove());
            }
        }
    }

    private static boolean isNextForBatch(Lane lane) {
        return lane.queue.peek() instanceof Work.Event event && event.isForBatch() && event.isReady();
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
