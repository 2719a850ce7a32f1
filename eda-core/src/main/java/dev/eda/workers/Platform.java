package dev.eda.workers;

import java.time.Duration;
import java.util.concurrent.ExecutorService;

/** Time, threads and waiting. The kernel gets them only here, so that a simulation can replace them. */
public interface Platform {

    Platform SYSTEM = new SystemPlatform();

    long currentTimeMillis();

    /** As {@link System#nanoTime()}. */
    long nanoTime();

    Signal newSignal();

    /** Starts a thread. It inherits no thread-local value, by which a DataSource might route it to the caller's tenant. */
    Thread start(String name, boolean daemon, Runnable task);

    /** A pool of such daemon threads, which starts another whenever all are busy. */
    ExecutorService newPool(String namePrefix);

    /** Waits for about that long, or until the thread is interrupted or unparked. */
    void pause(Duration duration);

    /** Returns whether the thread has ended in time. */
    boolean join(Thread thread, Duration max);
}
