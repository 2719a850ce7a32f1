package dev.eda;

import java.util.List;

/**
 * Takes in the messages of any other consumer, such as a JMS or an SQS listener. It is a bean. Thread-safe.
 *
 * <p>It commits by itself, whatever transaction the caller has open. Calls that come together share a commit.
 */
public interface EventInbox {

    /**
     * Publishes the event, unless one with its id has been accepted for the same destination and tenant. Either way the event is
     * durable when this returns, so that the caller can acknowledge its message.
     *
     * @param event must have an id that is the same each time its message is delivered
     * @return false for a repeat
     * @throws EventPublishException if it may not have been stored. Calling again is safe.
     */
    default boolean accept(EventEnvelope event) {
        return acceptAll(List.of(event)) == 1;
    }

    /** Accepts several in their order, and returns how many were new. Those for one provider's outbox share a commit. */
    int acceptAll(List<EventEnvelope> events);
}
