package dev.eda.state.store;

import dev.eda.EventEnvelope;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Events in the order of their insertion. Streams read a page at a time, and need no closing. Erasing a key reaches
 * every bean of this type. With a {@code TenantContext}, a thread reads and erases only the entries of its own tenant, or of
 * none; a store on the heap has to be a bean or a journal's for that. Thread-safe.
 */
public interface MessageStore {

    /** An event to append, and where it was read if that is known. */
    record Input(EventEnvelope event, @Nullable Position position) {}

    default void append(EventEnvelope event) {
        appendAll(List.of(new Input(event, null)));
    }

    default void append(EventEnvelope event, Position position) {
        appendAll(List.of(new Input(event, position)));
    }

    /**
     * Appends at once, whatever transaction the caller has open. It passes over redeliveries: an event whose
     * destination and id it holds, and one at or before the latest position of its partition.
     *
     * @throws UnsupportedOperationException if the store is read-only
     */
    void appendAll(List<Input> events);

    Stream<MessageStoreEntry> stream();

    Stream<MessageStoreEntry> stream(String destination);

    /**
     * The entries with that value.
     *
     * @throws IllegalArgumentException if the store has no such index
     */
    Stream<MessageStoreEntry> stream(Index index, String value);

    Set<Index> indexes();

    /** Those of all events that it has been given, whether or not it still holds them. */
    Set<String> destinations();

    /** The highest offset that it has been given of each of the destination's partitions. */
    Map<String, Long> latestPositions(String destination);

    /** Deletes the entries of a partition key. */
    void erase(String destination, String key);

    boolean isReadOnly();

    /** The same entries, through a store that refuses to append. */
    MessageStore readOnly();
}
