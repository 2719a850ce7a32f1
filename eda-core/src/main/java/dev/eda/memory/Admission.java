package dev.eda.memory;

import dev.eda.EventEnvelope;
import dev.eda.EventPublishException;
import dev.eda.deliver.MemoryDeadLetters;
import dev.eda.schedule.Scheduler;
import dev.eda.spi.CurrentEvent;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Decides whether an in-process bus takes another event, and makes the publisher wait while it is full. */
final class Admission {

    private static final Log log = LogFactory.getLog(Admission.class);

    /** A transaction that waits for room holds a connection and locks, which the listeners ahead may need. */
    private static final Duration ROOM_TIMEOUT_IN_TRANSACTION = Duration.ofSeconds(10);

    /**
     * A publisher may be a thread that a listener is waiting for, such as that of an {@code @Async} call. Nothing
     * tells it from any other, so a wait for listeners that lasts this long is taken for a deadlock.
     */
    static final Duration DEADLOCK_TIMEOUT = Duration.ofSeconds(5);

    private enum State {
        NEW,
        RUNNING,
        STOPPED
    }

    private final int capacity;
    private final Scheduler scheduler;
    private final EventQueue queue;
    private final MemoryTimers delayed;
    private final MemoryDeadLetters deadLetters;
    private final BooleanSupplier isListener;
    private volatile State state = State.NEW;

    Admission(
            int capacity,
            Scheduler scheduler,
            EventQueue queue,
            MemoryTimers delayed,
            MemoryDeadLetters deadLetters,
            BooleanSupplier isListener) {
        this.capacity = capacity;
        this.scheduler = scheduler;
        this.queue = queue;
        this.delayed = delayed;
        this.deadLetters = deadLetters;
        this.isListener = isListener;
    }

    void open() {
        state = State.RUNNING;
    }

    void close() {
        if (hasOpened()) {
            state = State.STOPPED;
        }
    }

    boolean hasOpened() {
        return state != State.NEW;
    }

    void admit(EventEnvelope event, boolean inTransaction) {
        if (deadLetters.isFull()) {
            throw new EventPublishException("Can't publish " + event + ": the in-memory dead letters are full."
                    + " Replay or discard some, or raise eda.dead-letters.capacity.");
        }
        if (event.deliverAt() != null && delayed.size() >= capacity) {
            throw full(event, "delayed");
        }
        // A listener is never made to wait: the queue may be waiting for it.
        if ((state == State.STOPPED || queue.pending() >= capacity) && !isListener.getAsBoolean()) {
            // Another provider's listener may still be draining, and what it publishes mustn't be refused.
            if (state == State.STOPPED && !CurrentEvent.ofThread().events().isEmpty()) {
                return;
            }
            refuseIfStopped();
            try {
                awaitRoom(event, inTransaction);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new EventPublishException("Interrupted while waiting to publish " + event, e);
            }
            refuseIfStopped();
        }
    }

    private void awaitRoom(EventEnvelope event, boolean inTransaction) throws InterruptedException {
        if (state == State.NEW || inTransaction) {
            if (state == State.NEW || !scheduler.awaitFewerThan(capacity, ROOM_TIMEOUT_IN_TRANSACTION)) {
                throw full(event, "queued");
            }
            return;
        }
        long finished = scheduler.finished();
        while (!scheduler.awaitFewerThan(capacity, DEADLOCK_TIMEOUT)) {
            refuseIfStopped();
            long before = finished;
            finished = scheduler.finished();
            if (finished == before && queue.pending() < 2L * capacity) {
                log.warn("The queue is full and has stopped moving, so " + event + " is let in beyond"
                        + " eda.executor.queue-capacity. A listener may be waiting for this thread.");
                return;
            }
        }
    }

    void refuseIfStopped() {
        if (state == State.STOPPED) {
            throw new EventPublishException("The event bus is stopped, and an in-memory provider can't keep events");
        }
    }

    private EventPublishException full(EventEnvelope event, String kind) {
        return new EventPublishException("Can't publish " + event + ": " + capacity + " events are already " + kind
                + " in memory. Raise eda.executor.queue-capacity, or add eda-jdbc.");
    }
}
