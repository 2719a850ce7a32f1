package dev.eda.spi;

import dev.eda.EventEnvelope;
import dev.eda.transport.Message;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Where a provider keeps the events that wait for a time: those with a {@code deliverAt}, and timers, which also have
 * an id. Ids are {@linkplain dev.eda.TenantNames qualified} by their tenant. Thread-safe.
 */
public interface Timers {

    /** The time by which they fall due. */
    Instant now();

    /** Sets a timer, in place of any with this id. One that has the same cron keeps its due time. */
    Change set(String id, Instant dueAt, @Nullable Cron cron, Outgoing event, @Nullable TransactionInfo transaction);

    Change cancel(String id, @Nullable TransactionInfo transaction);

    /**
     * Soonest first. It may return fewer than were asked for when events are large.
     *
     * @param tenant null for all
     * @param read turns a stored message into its envelope
     */
    List<Waiting> list(@Nullable String tenant, Position after, int max, Function<Message, EventEnvelope> read);

    /**
     * What a call has done.
     *
     * @param found whether a timer was cancelled
     * @param staged has to hear the outcome of the transaction, at once if there is none
     */
    record Change(boolean found, PublishTarget.Staged staged) {}

    record Position(long dueMillis, long sequence) implements Comparable<Position> {

        public static final Position FIRST = new Position(Long.MIN_VALUE, Long.MIN_VALUE);

        @Override
        public int compareTo(Position other) {
            int byTime = Long.compare(dueMillis, other.dueMillis);
            return byTime != 0 ? byTime : Long.compare(sequence, other.sequence);
        }
    }

    /** The id is null for an event that only has a {@code deliverAt}. */
    record Waiting(
            Position position,
            @Nullable String id,
            @Nullable Cron cron,
            EventEnvelope event) {

        public Instant dueAt() {
            return Instant.ofEpochMilli(position.dueMillis());
        }
    }
}
