package dev.eda.memory;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What one thread is doing for the bus. What its listeners publish is queued here and run after the current event,
 * so that a cascade neither recurses nor overtakes the event that caused it.
 */
final class PublishingThread {

    private final Queue<Runnable> steps = new ArrayDeque<>();
    private boolean delivering;
    private int lanesEntered;
    private boolean diverted;
    private @Nullable Throwable failure;

    boolean isInLane() {
        return lanesEntered > 0;
    }

    boolean isListener() {
        return delivering || isInLane();
    }

    /** Sends the rest of this cascade to the lanes, so that it stays behind an event that had to go there. */
    void divert() {
        diverted = true;
    }

    boolean isDiverted() {
        return diverted;
    }

    void enterLane() {
        lanesEntered++;
    }

    void leaveLane() {
        lanesEntered--;
    }

    /** Runs a delivery and all that follows from it, or queues it if one is under way. */
    void run(Runnable delivery) {
        if (delivering) {
            steps.add(delivery);
        } else {
            runFirst(Runnable::run, delivery);
        }
    }

    /** The same when none is under way. The argument comes apart, so that the common case makes no closure. */
    <T> void runFirst(Consumer<T> delivery, T argument) {
        delivering = true;
        attempt(delivery, argument);
        for (Runnable step = steps.poll(); step != null; step = steps.poll()) {
            attempt(Runnable::run, step);
        }
        delivering = false;
        diverted = false;
        Throwable thrown = failure;
        if (thrown != null) {
            failure = null;
            PublishingThread.<RuntimeException>throwUnchanged(thrown);
        }
    }

    private <T> void attempt(Consumer<T> step, T argument) {
        try {
            step.accept(argument);
        } catch (RuntimeException | Error e) {
            // The remaining steps still run: some of them release events that other threads wait for.
            throwToPublisher(e);
        }
    }

    void afterCurrentEvent(Runnable step) {
        if (delivering) {
            steps.add(step);
        } else {
            step.run();
        }
    }

    /** Has the outermost {@code publish} throw this in the end. Returns false if no publisher is waiting. */
    @SuppressWarnings("ReferenceEquality") // An exception can't suppress itself.
    boolean throwToPublisher(Throwable thrown) {
        if (delivering && failure == null) {
            failure = thrown;
        } else if (delivering && failure != null && failure != thrown) {
            failure.addSuppressed(thrown);
        }
        return delivering;
    }

    /** The publisher is promised the listener's own exception, even a checked one. */
    @SuppressWarnings("unchecked")
    private static <T extends Throwable> void throwUnchanged(Throwable thrown) throws T {
        throw (T) thrown;
    }
}
