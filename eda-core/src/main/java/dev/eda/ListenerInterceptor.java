package dev.eda;

import java.util.List;

/**
 * A bean that runs around every attempt of every listener, on the delivery thread and outside the listener's
 * transaction. Several nest in {@code @Order}, the first outermost.
 */
@FunctionalInterface
public interface ListenerInterceptor {

    /** Returning counts as handled, with or without {@link Invocation#proceed()}. Throwing fails the attempt. */
    void intercept(Invocation invocation) throws Exception;

    /**
     * Whether two events of a listener with {@link EdaListener#shareCommit()} may run in one attempt, around which this
     * interceptor is called once. By default they may not, since it might set up something for the first that is wrong
     * for the other, such as a tenant.
     */
    default boolean canShareCommit(EventEnvelope first, EventEnvelope other) {
        return false;
    }

    /** The attempt that is about to be made. */
    interface Invocation {

        /** The events: one, unless the listener takes a batch or shares commits. */
        List<EventEnvelope> envelopes();

        /** The event, or the first of a batch. */
        default EventEnvelope envelope() {
            return envelopes().get(0);
        }

        DeliveryContext context();

        /** Runs the next interceptor, and at last the listener. Throws what they throw. */
        void proceed() throws Exception;
    }
}
