package dev.eda.deliver;

import static java.util.Objects.requireNonNull;

import dev.eda.listener.Recipient;
import dev.eda.store.Failure;
import dev.eda.store.ListenerBacklog;
import dev.eda.store.ParkedEvent;
import dev.eda.store.ParkedEvent.Status;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** An event whose retries wait in its lane. After the last one, the key goes on. */
public abstract class InLaneTask extends DeliveryTask implements PendingEvent {

    private static final Status FRESH = Status.untried(null);

    private final Recipient recipient;
    private Status status;

    /** The event's lane holds one subscriber's events of one key. */
    protected InLaneTask(
            Dispatcher dispatcher,
            Object keyLane,
            Recipient recipient,
            @Nullable String tenant,
            int bytes,
            boolean replay) {
        super(dispatcher, laneOf(dispatcher, recipient, keyLane), recipient.listener(), tenant, bytes);
        this.recipient = recipient;
        this.status = replay ? new Status(ParkedEvent.State.WAITING, null, 0, true, null) : FRESH;
        if (recipient.listener().options().flow().debounce() != null) {
            // The event's other listeners would otherwise be debounced too.
            letLaterOnesRun();
        }
    }

    public static Object laneOf(Dispatcher dispatcher, Recipient recipient, Object keyLane) {
        return new Lane(dispatcher, recipient.subscriberId(), keyLane);
    }

    /** Its hash is worked out before the scheduler's lock is taken, and by code that is quick in a new JVM too. */
    private static final class Lane {
        private final Dispatcher dispatcher;
        private final String subscriberId;
        private final Object key;
        private final int hash;

        Lane(Dispatcher dispatcher, String subscriberId, Object key) {
            this.dispatcher = dispatcher;
            this.subscriberId = subscriberId;
            this.key = key;
            this.hash = 31 * subscriberId.hashCode() + key.hashCode();
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Lane that
                    && dispatcher.equals(that.dispatcher)
                    && subscriberId.equals(that.subscriberId)
                    && key.equals(that.key);
        }

        @Override
        public int hashCode() {
            return hash;
        }
    }

    /** Has the task go on from an attempt that was made elsewhere. To be called before it is submitted. */
    public final void continueFrom(Status after) {
        status = after;
        resumeAt(requireNonNull(after.dueAt()), Waiters.LANE);
    }

    /** Keeps the dead letter, and then calls {@link #handled()}. */
    protected abstract void giveUp(Status dead, Throwable cause);

    @Override
    protected int order() {
        return recipient.order();
    }

    @Override
    protected @Nullable String trouble() {
        Failure failure = status.failure();
        return failure == null ? null : ListenerBacklog.causeAfter(failure.exceptionClass());
    }

    @Override
    public Recipient recipient() {
        return recipient;
    }

    @Override
    public Status status() {
        return status;
    }

    @Override
    public Instant seenAt() {
        return event().receivedAt();
    }

    @Override
    public void handled() {
        finish();
    }

    @Override
    public void failed(Status next, Throwable cause) {
        status = next;
        setAlone(next.attempts() > 0);
        letLaterOnesRun();
        Instant dueAt = next.dueAt();
        if (dueAt == null) {
            giveUp(next, cause);
        } else {
            resumeAt(dueAt, Waiters.LANE);
        }
    }

    @Override
    public void deferred(Outcome.Deferred deferral) {
        if (deferral.reason() == Outcome.Reason.EVENT) {
            letLaterOnesRun();
        }
        resumeAfter(deferral);
    }
}
