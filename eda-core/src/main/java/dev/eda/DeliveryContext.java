package dev.eda;

import java.time.Instant;

/**
 * One attempt to hand an event to a listener. For a batch, the times are those of its first event.
 *
 * @param listenerId the listener's id
 * @param attempt 1 for the first attempt, 2 for the first retry; a replay counts from 1 again
 * @param replay whether the event was a dead letter that has been replayed
 * @param sentAt the event's timestamp
 * @param arrivedAt when the provider took the event: after the commit, and after any {@code deliverAt}
 * @param receivedAt when this instance took the event from the provider, or from parking
 */
public record DeliveryContext(
        String listenerId, int attempt, boolean replay, Instant sentAt, Instant arrivedAt, Instant receivedAt) {}
