package dev.eda;

import java.util.List;

/**
 * A bean that sends a destination's events to another system. The property {@code eda.destinations.<name>.sink} names it. It
 * must be thread-safe.
 */
@FunctionalInterface
public interface EventSink {

    /**
     * Returns once the other system has all of these committed events. No two of them have the same key, so they may be sent in any
     * order. If it throws, they come again one by one, and are retried like the events of a listener.
     */
    void send(List<EventEnvelope> events);
}
