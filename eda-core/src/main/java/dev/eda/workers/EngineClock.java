package dev.eda.workers;

import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.springframework.util.Assert;

/**
 * The time by which events are stamped and retries and delays fall due: the system's, plus what a test has added.
 * It is deliberately not the application's {@code Clock} bean, since a fixed one would stop every retry.
 */
public final class EngineClock {

    private static final Duration LONGEST_NAP = Duration.ofMillis(200);

    private final List<Runnable> watchers = new CopyOnWriteArrayList<>();
    private final Set<Thread> sleepers = ConcurrentHashMap.newKeySet();
    private final AtomicLong offsetMillis = new AtomicLong();
    private final AtomicLong rewoundMillis = new AtomicLong();

    private final Platform platform;

    public EngineClock() {
        this(Platform.SYSTEM);
    }

    public EngineClock(Platform platform) {
        this.platform = platform;
    }

    Platform platform() {
        return platform;
    }

    public Instant now() {
        return Instant.ofEpochMilli(platform.currentTimeMillis() + offsetMillis.get());
    }

    /** A recent time of the system's, or of a server's, on this clock. */
    public Instant at(Instant systemTime) {
        long offset = offsetMillis.get();
        return offset == 0 ? systemTime : systemTime.plusMillis(offset);
    }

    public void advance(Duration by) {
        Assert.isTrue(!by.isNegative(), "The clock only moves forward");
        offsetMillis.addAndGet(by.toMillis());
        sleepers.forEach(LockSupport::unpark);
        watchers.forEach(Runnable::run);
    }

    /** Goes back to the system's time. */
    public void reset() {
        rewoundMillis.addAndGet(offsetMillis.getAndSet(0));
    }

    /** How far all resets together have put it back. */
    public long rewoundMillis() {
        return rewoundMillis.get();
    }

    /** Has the action run after each {@link #advance}. */
    public void onAdvance(Runnable action) {
        watchers.add(action);
    }

    public void sleep(Duration duration) throws InterruptedException {
        Instant end = now().plus(duration);
        sleepers.add(Thread.currentThread());
        try {
            for (Instant now = now(); now.isBefore(end); now = now()) {
                platform.pause(Collections.min(List.of(LONGEST_NAP, Duration.between(now, end))));
                if (Thread.interrupted()) {
                    throw new InterruptedException();
                }
            }
        } finally {
            sleepers.remove(Thread.currentThread());
        }
    }
}
