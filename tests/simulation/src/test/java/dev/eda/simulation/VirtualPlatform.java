package dev.eda.simulation;

import dev.eda.workers.Platform;
import dev.eda.workers.Signal;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;

/** One process's time and threads. */
record VirtualPlatform(Scheduler scheduler, Scheduler.Jvm process) implements Platform {

    static final Instant BEGINNING = Instant.parse("2027-01-01T00:00:00Z");

    @Override
    public long currentTimeMillis() {
        return BEGINNING.toEpochMilli() + scheduler.now() / 1_000_000;
    }

    @Override
    public long nanoTime() {
        return scheduler.now();
    }

    @Override
    public Signal newSignal() {
        return new Signal() {
            private boolean raised;

            @Override
            public void raise() {
                raised = true;
            }

            @Override
            public boolean await(Duration max) {
                boolean came = scheduler.await(() -> raised, max);
                raised = false;
                return came;
            }
        };
    }

    @Override
    public Thread start(String name, boolean daemon, Runnable task) {
        return scheduler.start(process, name, task);
    }

    @Override
    public void pause(Duration duration) {
        scheduler.sleep(duration);
    }

    @Override
    public boolean join(Thread thread, Duration max) {
        return scheduler.await(() -> scheduler.hasEnded(thread), max);
    }

    @Override
    public ExecutorService newPool(String namePrefix) {
        return new AbstractExecutorService() {
            private final Deque<Runnable> queue = new ArrayDeque<>();
            private int idle;

            @Override
            public void execute(Runnable task) {
                if (!scheduler.isOver()) {
                    queue.add(task);
                    if (queue.size() > idle) {
                        idle++;
                        start(namePrefix, true, this::work);
                    }
                }
            }

            private void work() {
                while (scheduler.await(() -> !queue.isEmpty(), ChronoUnit.FOREVER.getDuration())) {
                    idle--;
                    queue.remove().run();
                    idle++;
                }
            }

            // The threads end with the simulation.
            @Override
            public void shutdown() {}

            @Override
            public List<Runnable> shutdownNow() {
                return List.of();
            }

            @Override
            public boolean isShutdown() {
                return false;
            }

            @Override
            public boolean isTerminated() {
                return false;
            }

            @Override
            public boolean awaitTermination(long timeout, TimeUnit unit) {
                return false;
            }
        };
    }
}
