package dev.eda.benchmarks.workload;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;

/** Waits for as long as a count keeps rising. */
public final class Progress {

    private Progress() {}

    public static void await(String what, LongSupplier count, long expected, Duration interval, Duration patience) {
        long seen = count.getAsLong();
        long movedAt = System.nanoTime();
        while (seen < expected) {
            sleepUntil(System.nanoTime() + interval.toNanos());
            long now = count.getAsLong();
            if (now > seen) {
                movedAt = System.nanoTime();
            } else if (System.nanoTime() - movedAt > patience.toNanos()) {
                throw new IllegalStateException("Stalled at " + now + " of " + expected + " " + what);
            }
            seen = now;
        }
        if (seen != expected) {
            throw new IllegalStateException("Expected " + expected + " " + what + ", but counted " + seen);
        }
    }

    public static void sleepUntil(long nanoTime) {
        while (nanoTime - System.nanoTime() > 0) {
            LockSupport.parkNanos(nanoTime - System.nanoTime());
        }
    }
}
