package dev.eda.simulation;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/**
 * Runs real threads one at a time, in an order that a seed decides, and moves virtual time when none can run. A thread
 * gives way only where it waits or calls a server, so it must hold no monitor there.
 */
final class Scheduler {

    private static final long NEVER = Long.MAX_VALUE;
    /** Every step takes a little time, so that a loop without a wait doesn't stop the clock. */
    private static final long STEP_NANOS = 20_000;

    /** Threads that freeze and die together. */
    static final class Jvm {
        final String name;
        long frozenUntil;
        boolean dead;

        Jvm(String name) {
            this.name = name;
        }
    }

    private final class Task extends Thread {
        final Jvm process;
        final Runnable work;
        long wakeAt = now();
        BooleanSupplier condition = () -> false;
        boolean ended;

        Task(Jvm process, String name, Runnable work) {
            super(process.name + "/" + name);
            this.process = process;
            this.work = work;
            setDaemon(true);
        }

        @Override
        public void run() {
            awaitTurn();
            try {
                work.run();
            } catch (Throwable e) {
                if (!over) {
                    fail(e);
                }
            }
            if (!over) {
                ended = true;
                tasks.remove(this);
                handOver();
            }
        }

        void awaitTurn() {
            while (!equals(running) && !over) {
                LockSupport.park(this);
            }
        }

        long readyAt() {
            return process.dead ? NEVER : Math.max(process.frozenUntil, condition.getAsBoolean() ? now() : wakeAt);
        }
    }

    final Random random;
    private final List<Task> tasks = new ArrayList<>();
    private final CountDownLatch finished = new CountDownLatch(1);
    private volatile Task running;
    private volatile boolean over;
    private volatile Throwable failure;
    private final AtomicLong nanos = new AtomicLong();

    Scheduler(long seed) {
        // Neighbouring seeds would otherwise begin with nearly the same numbers.
        this.random = new Random(seed * 0x9E3779B97F4A7C15L);
    }

    long now() {
        return nanos.get();
    }

    /** Whether the run has ended, after which the threads run freely until they have stopped. */
    boolean isOver() {
        return over;
    }

    Jvm currentProcess() {
        return ((Task) Thread.currentThread()).process;
    }

    /** Returns once the scenario has, and throws what it or any other thread has thrown. */
    void run(Runnable scenario, Runnable stopEverything) throws Throwable {
        start(new Jvm("world"), "scenario", () -> {
            scenario.run();
            end();
        });
        handOver();
        if (!finished.await(2, TimeUnit.MINUTES)) {
            AssertionError hung = new AssertionError("The simulation hangs in " + running.getName());
            hung.setStackTrace(running.getStackTrace());
            fail(hung);
        }
        stopEverything.run();
        List<Task> left = List.copyOf(tasks);
        left.forEach(LockSupport::unpark);
        for (Task task : left) {
            task.join(10_000);
            if (task.isAlive() && failure == null) {
                failure = new AssertionError(task.getName() + " doesn't stop");
            }
        }
        if (failure != null) {
            throw failure;
        }
    }

    void fail(Throwable cause) {
        failure = failure != null ? failure : cause;
        end();
    }

    private void end() {
        over = true;
        finished.countDown();
    }

    Thread start(Jvm process, String name, Runnable work) {
        Task task = new Task(process, name, work);
        if (!over) {
            tasks.add(task);
            task.start();
        }
        return task;
    }

    boolean hasEnded(Thread thread) {
        return ((Task) thread).ended;
    }

    void sleep(Duration duration) {
        await(() -> false, duration);
    }

    /** Lets other threads run until the condition holds or the time is up, and returns whether it holds. */
    boolean await(BooleanSupplier condition, Duration max) {
        if (over) {
            // Time-outs run out at once.
            nanos.addAndGet(TimeUnit.SECONDS.toNanos(1));
            return false;
        }
        Task me = (Task) Thread.currentThread();
        long deadline = now() + Math.min(TimeUnit.NANOSECONDS.convert(max), NEVER / 2);
        do {
            me.condition = condition;
            me.wakeAt = deadline;
            handOver();
            me.awaitTurn();
        } while (!over && !condition.getAsBoolean() && now() < deadline);
        return !over && condition.getAsBoolean();
    }

    /** Chooses among the threads that can run now, or else the one that can first. */
    private void handOver() {
        nanos.addAndGet(STEP_NANOS);
        Task chosen = null;
        long soonest = NEVER;
        int ties = 0;
        for (Task task : tasks) {
            long readyAt = Math.max(now(), task.readyAt());
            if (readyAt < soonest) {
                soonest = readyAt;
                ties = 0;
            }
            if (readyAt == soonest && random.nextInt(++ties) == 0) {
                chosen = task;
            }
        }
        nanos.set(soonest);
        running = chosen;
        if (!Thread.currentThread().equals(chosen)) {
            LockSupport.unpark(chosen);
        }
    }
}
