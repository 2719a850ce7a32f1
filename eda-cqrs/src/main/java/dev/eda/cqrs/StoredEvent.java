package dev.eda.cqrs;

import dev.eda.EventEnvelope;

/**
 * An event in the {@link EventStore}.
 *
 * @param stream for an aggregate, its type, a slash and its id
 * @param version its place in the stream, from 1
 */
public record StoredEvent(String stream, long version, EventEnvelope event) {}
