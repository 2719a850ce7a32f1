package dev.eda.cqrs;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Streams of events, kept for good. Applications that share a database and a namespace share it. Events are read with
 * aliases and upcasters applied. Each method sees only the streams of the calling thread's tenant, or outside any tenant those
 * that have none. Thread-safe.
 */
public interface EventStore {

    /** Some events, and the position after which to read on. */
    record Page(List<StoredEvent> events, long position) {}

    /** A stream's state as of one of its events. */
    record Snapshot(long version, String state) {}

    /**
     * Stores and publishes {@code @EdaEvent} objects or envelopes, in the caller's transaction or in one of its own.
     *
     * @param expectedVersion 0 for a new stream
     * @throws VersionConflictException if the stream is at another
     */
    List<StoredEvent> append(String stream, long expectedVersion, List<?> events);

    /** The stream's events after that version, read a page at a time. */
    Stream<StoredEvent> read(String stream, long afterVersion);

    /**
     * The next events of all streams, in an order that never changes; 0 is the position before the first. It goes no
     * further than an open transaction's events. The position stays the same only if there is nothing to read now.
     */
    Page readAll(long afterPosition, int limit);

    /** Replaces the stream's snapshot. */
    void saveSnapshot(String stream, Snapshot snapshot);

    Optional<Snapshot> snapshot(String stream);
}
