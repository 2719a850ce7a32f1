package dev.eda.workers;

import java.time.Duration;
import java.util.function.BooleanSupplier;

/** Waits for a change that nothing announces, such as one that another instance makes in the database. */
public final class Polling {

    private static final Duration FIRST_PAUSE = Duration.ofMillis(1);
    private static final Duration MAX_PAUSE = Duration.ofMillis(50);

    private Polling() {}

    /**
     * Tests the condition until it holds, and returns false if the time runs out or the thread is interrupted first.
     * Each pause adds a tenth to the time waited so far, so a short wait ends promptly and a long one costs little.
     */
    public static boolean until(Workers workers, Duration timeout, BooleanSupplier condition) {
        Stopwatch waited = workers.stopwatch();
        while (!condition.getAsBoolean()) {
            if (waited.hasReached(timeout) || Thread.currentThread().isInterrupted()) {
                return false;
            }
            Duration pause = FIRST_PAUSE.plus(waited.elapsed().dividedBy(10));
            workers.pause(pause.compareTo(MAX_PAUSE) < 0 ? pause : MAX_PAUSE);
        }
        return true;
    }
}
