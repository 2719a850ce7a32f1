package dev.eda.workers;

import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.atomic.AtomicLong;

/** Real threads under a time that only the test moves. */
public final class ManualPlatform implements Platform {

    private final AtomicLong nanos = new AtomicLong();

    public void advance(Duration by) {
        nanos.addAndGet(by.toNanos());
    }

    @Override
    public long currentTimeMillis() {
        return 1_800_000_000_000L + nanos.get() / 1_000_000;
    }

    @Override
    public long nanoTime() {
        return nanos.get();
    }

    @Override
    public Signal newSignal() {
        return SYSTEM.newSignal();
    }

    @Override
    public Thread start(String name, boolean daemon, Runnable task) {
        return SYSTEM.start(name, daemon, task);
    }

    @Override
    public ExecutorService newPool(String namePrefix) {
        return SYSTEM.newPool(namePrefix);
    }

    @Override
    public void pause(Duration duration) {
        SYSTEM.pause(duration);
    }

    @Override
    public boolean join(Thread thread, Duration max) {
        return SYSTEM.join(thread, max);
    }
}
