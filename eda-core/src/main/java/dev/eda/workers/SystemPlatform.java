package dev.eda.workers;

import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** The JVM's own time and threads. */
final class SystemPlatform implements Platform {

    @Override
    public long currentTimeMillis() {
        return System.currentTimeMillis();
    }

    @Override
    public long nanoTime() {
        return System.nanoTime();
    }

    @Override
    public Signal newSignal() {
        return new SemaphoreSignal(new Semaphore(0));
    }

    @Override
    public Thread start(String name, boolean daemon, Runnable task) {
        Thread thread = newThread(name, daemon, task);
        thread.start();
        return thread;
    }

    @Override
    public ExecutorService newPool(String namePrefix) {
        AtomicLong count = new AtomicLong();
        return Executors.newCachedThreadPool(task -> newThread(namePrefix + count.incrementAndGet(), true, task));
    }

    private static Thread newThread(String name, boolean daemon, Runnable task) {
        Thread thread = new Thread(null, task, name, 0, false);
        thread.setDaemon(daemon);
        return thread;
    }

    @Override
    public void pause(Duration duration) {
        LockSupport.parkNanos(TimeUnit.NANOSECONDS.convert(duration));
    }

    @Override
    public boolean join(Thread thread, Duration max) {
        try {
            TimeUnit.NANOSECONDS.timedJoin(thread, TimeUnit.NANOSECONDS.convert(max));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return !thread.isAlive();
    }

    private record SemaphoreSignal(Semaphore raised) implements Signal {

        @Override
        public void raise() {
            if (raised.availablePermits() == 0) {
                raised.release();
            }
        }

        @Override
        public boolean await(Duration max) {
            try {
                boolean came = raised.tryAcquire(TimeUnit.NANOSECONDS.convert(max), TimeUnit.NANOSECONDS);
                raised.drainPermits();
                return came;
            } catch (InterruptedException e) {
                return false;
            }
        }
    }
}
