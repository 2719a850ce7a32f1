package dev.eda;

import java.util.List;

/**
 * A bean that runs around every attempt of every listener, on the delivery thread, in the event's tenant and outside the listener's transaction. Several nest in {@code @Order}, the first outermost.
 */
@FunctionalInterface
public interface ListenerInterceptor {

    /** Returning counts as handled, with or without {@link Invocation#proceed()}. Throwing fails the attempt. */
    void intercept(Invocation invocation) throws Exception;

    /**
     * Whether two events may run in one attempt, around which this interceptor is called once. It is asked for a listener with
     * {@link EdaListener#shareCommit()}, and for a batch if this interceptor calls {@link Invocation#envelope()}. By default they may
     * not, since it might set up something for the first that is wrong for the other, such as a user.
     */
    default boolean canShareCommit(EventEnvelope first, EventEnvelope other) {
        return false;
    }

    /** The attempt that is about to be made. */
    interface Invocation {

        /** The events: one, unless the listener takes a batch or shares commits. */
        List<EventEnvelope> envelopes();

        /**
         * The event. Of several it gives the first, but only if {@link ListenerInterceptor#canShareCommit} says that this one can stand for
         * the others. Otherwise EDA breaks the batch up, logs a warning, and gives that listener one event at a time.
         */
        default EventEnvelope envelope() {
            return envelopes().get(0);
        }

        DeliveryContext context();

        /** Runs the next interceptor, and at last the listener. Throws what they throw. */
        void proceed() throws Exception;
    }
}
