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

    /** The attempt that is about to be made. */
    interface Invocation {

        /** The events: one, unless the listener takes a batch. */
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
