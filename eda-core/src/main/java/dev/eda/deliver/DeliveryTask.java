package dev.eda.deliver;

import dev.eda.schedule.Task;
import dev.eda.spi.Listener;
import java.util.List;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** A task that takes events to one listener. Subclasses say where the events come from, and where they wait. */
public abstract class DeliveryTask extends Task {

    private final Dispatcher dispatcher;
    private final Listener listener;
    private final @Nullable String tenant;

    private boolean alone;

    protected DeliveryTask(Dispatcher dispatcher, Object lane, Listener listener, @Nullable String tenant, int bytes) {
        super(lane, dispatcher.slotsOf(listener), bytes);
        this.dispatcher = dispatcher;
        this.listener = listener;
        this.tenant = tenant;
    }

    /**
     * Returns the events to attempt now, oldest first. An event that hears nothing before {@link #end} hasn't been
     * attempted, and comes again. If there are none, the task has seen to its own future.
     */
    protected abstract List<? extends PendingEvent> begin(int max);

    /**
     * As {@link #begin}, while earlier events of its lane are in the batch and have no outcome yet.
     *
     * @return null if it has to wait for that outcome, and has done nothing
     */
    protected @Nullable List<? extends PendingEvent> beginBehindOthers(int max) {
        return begin(max);
    }

    /** Follows each {@link #begin}, with the failure if the engine itself has failed. */
    protected void end(@Nullable Throwable engineFailure) {
        if (engineFailure != null) {
            LogFactory.getLog(DeliveryTask.class)
                    .error("Delivery to " + listener.id() + " failed inside EDA", engineFailure);
            finish();
        }
    }

    @Override
    protected final void run(List<Task> batch) {
        dispatcher.run(batch);
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // Overloads share an id, and only their objects differ for certain.
    protected boolean joins(Task first) {
        return !alone
                && first instanceof DeliveryTask other
                && !other.alone
                && other.listener == listener
                && other.dispatcher == dispatcher
                && other.getClass() == getClass();
    }

    @Override
    public final @Nullable String tenant() {
        return tenant;
    }

    protected final void resumeAfter(Outcome.Deferred deferral) {
        resumeAt(
                deferral.until(),
                switch (deferral.reason()) {
                    case RATE -> Waiters.LISTENER;
                    case TENANT_RATE -> Waiters.TENANT;
                    case EVENT, BLOCKED -> Waiters.LANE;
                });
    }

    @Override
    protected final int maxBatch() {
        return alone ? 1 : dispatcher.nextBatchOf(listener);
    }

    @Override
    protected final int minLanes() {
        return dispatcher.minLanesOf(listener);
    }

    /** Whether its events get attempts of their own. A failed batch needs that, since it doesn't say which was at fault. */
    protected final boolean isAlone() {
        return alone;
    }

    protected final void setAlone(boolean alone) {
        this.alone = alone;
    }

    protected final Listener listener() {
        return listener;
    }

    protected final Dispatcher dispatcher() {
        return dispatcher;
    }
}
