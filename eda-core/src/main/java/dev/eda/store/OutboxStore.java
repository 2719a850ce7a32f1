package dev.eda.store;

import dev.eda.EventEnvelope;
import dev.eda.spi.PublishTarget;
import dev.eda.transport.Message;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * One application's committed events that have yet to reach one provider. A row can become visible after one with a
 * higher id, since ids are drawn before the commit. Thread-safe, except where a method says otherwise.
 */
public interface OutboxStore {

    /** The relay, as the publishing side sees it. */
    interface Reader {

        /** The most bytes that the transport can carry. */
        long maxEventSize();

        /** Throws {@link IllegalArgumentException} if the transport could never take the event. */
        void check(EventEnvelope event);

        /** Says that events have been committed. It doesn't block. */
        void committed(boolean someDelayed);
    }

    /**
     * Some rows, oldest first.
     *
     * @param full whether a limit on their number or size has left others out
     */
    record Batch(List<Long> ids, List<Message> messages, boolean full) {}

    /** Whether there are rows, and when the next delayed event is due. */
    record Status(boolean hasRows, @Nullable Instant nextDelayed) {

        public boolean needsRound(Instant now) {
            return hasRows || (nextDelayed != null && !nextDelayed.isAfter(now));
        }
    }

    /** The same for every instance of the application, and different for every other outbox. */
    String name();

    /** Where {@code publish} puts events, in the caller's transaction if there is one. */
    PublishTarget publishTarget(Reader reader);

    /** Without the look for rows, which can be slow, it says that there are none. */
    Status status(boolean lookForRows);

    /**
     * Turns some of the delayed events and timers that are due into rows, each exactly once, and returns their number. It
     * passes over a timer that an open transaction has changed.
     *
     * @param atCronTime makes the event for one of a cron timer's times
     */
    int releaseDue(Instant now, BiFunction<Message, Instant, Message> atCronTime);

    /** Appends rows of a tenant's outbox. One that it has been given before is left out, so the call can be repeated. */
    void takeOver(Batch batch);

    /** Only the relay's thread calls it. */
    Batch oldest(int max);

    /** The destinations that have rows, in any order. The cost doesn't grow with the rows. */
    List<String> destinations();

    /** The cost doesn't grow with the rows of other destinations. */
    Batch oldestOf(String destination, int max);

    void delete(List<Long> ids);

    /** Tells the store that it has deleted the whole of a batch from {@link #oldest}, which lets it skip ahead. */
    default void passed(Batch batch) {}

    /** Has the next {@link #oldest} look at the whole outbox again. */
    default void rewind() {}

    /** The id of the newest row of these destinations up to the given id, or 0. */
    long newest(Set<String> destinations, long upTo);
}
