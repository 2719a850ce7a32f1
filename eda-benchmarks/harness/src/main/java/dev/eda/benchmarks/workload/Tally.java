package dev.eda.benchmarks.workload;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.LongConsumer;

/** Which events each listener has handled. It marks ids, so that a duplicate can't make up for a lost event. */
public final class Tally {

    /** The marks take 4 MB a listener, which leaves a small heap to the contender. */
    private static final int DEFAULT_CAPACITY = 1 << 25;

    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private final int listeners;
    private final long capacity;
    private final AtomicLongArray marks;
    private final AtomicLong handled = new AtomicLong();
    private final AtomicLong firstHandledAt = new AtomicLong();
    private volatile long lastHandledAt;
    private volatile LongConsumer observer = id -> {};

    public Tally(int listeners) {
        this(listeners, DEFAULT_CAPACITY);
    }

    Tally(int listeners, long capacity) {
        this.listeners = listeners;
        this.capacity = capacity;
        this.marks = new AtomicLongArray(Math.toIntExact(listeners * (capacity / Long.SIZE + 1)));
    }

    /** Called by the listener with this index. Throws for an event that is meant to fail. */
    public void handled(int listener, long id) {
        if (id < 0) {
            throw new IllegalStateException("This event is meant to fail");
        }
        if (id >= capacity) {
            throw new IllegalStateException("One application can count only " + capacity + " events. Shorten the run.");
        }
        startClock();
        int word = Math.toIntExact(id / Long.SIZE * listeners + listener);
        long bit = 1L << (id % Long.SIZE);
        if ((marks.getAndAccumulate(word, bit, (marked, mark) -> marked | mark) & bit) == 0) {
            observer.accept(id);
            lastHandledAt = System.nanoTime();
            handled.incrementAndGet();
        }
    }

    /** The observer runs in the listener, the first time that an event is handled. */
    public void observe(LongConsumer observer) {
        this.observer = observer;
    }

    /** Does nothing if the clock already runs. */
    void startClock() {
        if (firstHandledAt.get() == 0) {
            firstHandledAt.compareAndSet(0, System.nanoTime());
        }
    }

    /** Makes the next event that is handled the first. */
    public void restartClock() {
        firstHandledAt.set(0);
    }

    public long nanosFromFirstToLast() {
        return lastHandledAt - firstHandledAt.get();
    }

    /** Returns once every listener has handled this many events, and throws if delivery stalls short of that. */
    public void awaitAll(long events) {
        long expected = events * listeners;
        Progress.await("deliveries", handled::get, expected, Duration.ofMillis(1), PATIENCE);
    }
}
