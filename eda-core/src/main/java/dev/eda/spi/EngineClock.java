package dev.eda.spi;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/**
 * The time by which events are stamped and retries and delays fall due: the system's, plus what a test has added.
 * It is deliberately not the application's {@code Clock} bean, since a fixed one would stop every retry.
 */
public final class EngineClock {

    private final List<Runnable> watchers = new CopyOnWriteArrayList<>();
    private final Map<Thread, Instant> sleepers = new ConcurrentHashMap<>();
    private final AtomicLong offsetMillis = new AtomicLong();

    public Instant now() {
        return Instant.ofEpochMilli(System.currentTimeMillis() + offsetMillis.get());
    }

    public void advance(Duration by) {
        Assert.isTrue(!by.isNegative(), "The clock only moves forward");
        offsetMillis.addAndGet(by.toMillis());
        sleepers.keySet().forEach(LockSupport::unpark);
        watchers.forEach(Runnable::run);
    }

    /** Goes back to the system's time. */
    public void reset() {
        offsetMillis.set(0);
    }

    /** Has the action run after each {@link #advance}. */
    public void onAdvance(Runnable action) {
        watchers.add(action);
    }

    public void sleep(Duration duration) throws InterruptedException {
        Instant end = now().plus(duration);
        sleepers.put(Thread.currentThread(), end);
        try {
            for (Instant now = now(); now.isBefore(end); now = now()) {
                LockSupport.parkNanos(this, TimeUnit.NANOSECONDS.convert(Duration.between(now, end)));
                if (Thread.interrupted()) {
                    throw new InterruptedException();
                }
            }
        } finally {
            sleepers.remove(Thread.currentThread());
        }
    }

    /** When the thread's {@link #sleep} ends, or null if it isn't in one. */
    public @Nullable Instant wakeTimeOf(Thread thread) {
        Instant end = sleepers.get(thread);
        return end != null && end.isAfter(now()) ? end : null;
    }
}
