package dev.eda.consume;

import dev.eda.EventEnvelope;
import dev.eda.MessageKey;
import dev.eda.spi.Message;
import org.jspecify.annotations.Nullable;

/** Something that runs in a lane. */
public sealed interface Work {

    /** Work with equal lanes runs one at a time, in the order of submission. */
    Object lane();

    /** While this is false, the lane waits without holding a thread. See {@link Lanes#reconsider}. */
    default boolean isReady() {
        return true;
    }

    static Object laneOf(EventEnvelope event) {
        MessageKey key = event.key();
        return Message.laneOf(event.destination(), key == null ? null : key.partitionKey());
    }

    /** An event for all its listeners. Several may be delivered together, as a batch. */
    non-sealed interface Event extends Work {

        /** Only events that a batch listener wants are gathered, since a slow one holds up those it runs with. */
        boolean isForBatch();

        /** Returns the event, or null if it is no longer to be delivered. */
        @Nullable
        Routed begin();

        /** Called after a {@link #begin()} that didn't return null, with the failure if the engine itself failed. */
        void end(@Nullable Throwable engineFailure);
    }

    /** Anything else that must keep its place among a key's events. */
    record Action(Object lane, Runnable action) implements Work {}
}
