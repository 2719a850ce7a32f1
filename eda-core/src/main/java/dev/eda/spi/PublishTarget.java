package dev.eda.spi;

import dev.eda.EventEnvelope;
import dev.eda.EventPublishException;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Where a provider takes published events. Every method is called on the publisher's thread. */
public interface PublishTarget {

    /** The limit of a target that passes objects and not bytes. */
    long UNLIMITED = Long.MAX_VALUE;

    /** The most bytes an event may have. Unless it is {@link #UNLIMITED}, events come serialized. */
    long maxEventSize();

    /**
     * Called by {@code publish} before anything is buffered or accepted. It may wait for room.
     *
     * @param transaction the running transaction, if any
     * @throws EventPublishException if the event can't be taken
     */
    void admit(EventEnvelope event, @Nullable TransactionInfo transaction);

    /** Takes events that were published outside a transaction, all or none. */
    void accept(List<Outgoing> events);

    /** The same for one event, which a target may take without the wrapping. */
    default void accept(EventEnvelope event, byte @Nullable [] body) {
        accept(List.of(new Outgoing(event, body)));
    }

    /**
     * Takes an event, and returns only once a restart can't lose it: it is stored, or else every listener has
     * handled it. In that case a listener's final failure is thrown as the cause of an {@link EventPublishException},
     * and makes no dead letter, since the event's source still has it.
     */
    default void acceptDurably(Outgoing event) {
        accept(List.of(event));
    }

    /** Like {@link #accept}, while the thread still holds the connection of a transaction that has ended. */
    void acceptAfter(TransactionInfo ended, List<Outgoing> events);

    /** Takes events just before the commit, while the transaction's locks still decide their order. */
    Staged stage(List<Outgoing> events);

    /**
     * The same, when only the manager's own commit follows. A target that knows that to be a bare commit of its
     * connection may send it along with the events.
     */
    default Staged stageLast(TransactionInfo transaction, List<Outgoing> events) {
        return stage(events);
    }

    /** Nothing if it has nowhere to keep them. It then doesn't {@link #admit} an event with a {@code deliverAt}. */
    default Optional<Timers> timers() {
        return Optional.empty();
    }

    /** A target that keeps its events in the same database as EDA's other rows. */
    interface InStorage extends PublishTarget {

        /** Runs work on EDA's stores, and writes the events that it returns, in one transaction. */
        void acceptChosenBy(Supplier<List<Outgoing>> work);
    }

    /** Events that wait for their transaction's outcome. */
    @FunctionalInterface
    interface Staged {

        /** Called once. Must not block, because the thread still holds its connection. */
        void complete(boolean committed);
    }
}
