package dev.eda.store;

import dev.eda.EventEnvelope;
import dev.eda.spi.PublishTarget;
import dev.eda.workers.Problem;
import java.util.List;

/** Moves a batch of outbox rows to their provider. Only the relay's thread calls it, but every instance has one. */
public interface Forwarder {

    /**
     * What a call achieved.
     *
     * @param full whether it stopped at a limit, so that more may be waiting
     */
    record Round(int moved, boolean full) {}

    Round forward(int max);

    /** The most bytes that the transport can carry. Any thread may ask. */
    default long maxEventSize() {
        return PublishTarget.UNLIMITED;
    }

    /** Throws {@link IllegalArgumentException} if the transport could never take the event. Any thread may ask. */
    default void check(EventEnvelope event) {}

    /** Has the next round look at the whole outbox again. */
    default void rewind() {}

    /** Called after a failure, when the store may be another server. */
    default void reset() {
        rewind();
    }

    /** Whether other instances leave their rows to this one, which then has to look for them often. */
    default boolean findsOthersRows() {
        return false;
    }

    /** Whether a round is needed even if the outbox is empty. Any thread may ask. */
    default boolean hasOtherWork() {
        return false;
    }

    /** Called after the last round before a stop. */
    default void finish() {}

    /** Any thread may ask. */
    default List<Problem> problems() {
        return List.of();
    }
}
