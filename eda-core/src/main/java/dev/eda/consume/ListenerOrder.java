package dev.eda.consume;

import dev.eda.deliver.DeliveryPolicy;
import dev.eda.listener.Recipient;
import dev.eda.listener.Route;
import dev.eda.listener.Routes;
import dev.eda.store.ParkedEvent;
import dev.eda.store.Parking;
import dev.eda.transport.Message;
import java.time.Instant;
import java.util.function.Supplier;

/**
 * Keeps {@code order} among the listeners of an event that has been parked before any of them tried it. As in memory, a
 * later listener waits for an earlier one's first attempt, unless that one is paused or held up by a failure.
 */
record ListenerOrder(Parking parking, DeliveryPolicy policy, Supplier<Routes> routes, DueTimes dueTimes) {

    boolean mustWait(Recipient recipient, Route route, Message message) {
        return route.recipients().stream()
                .filter(other -> other.order() < recipient.order()
                        && other.listener().options().flow().debounce() == null
                        && !isBlocked(other.listener().id(), message))
                .flatMap(other -> parking.find(other.listener().id(), message.eventId()).stream())
                .anyMatch(row -> row.status().isUntried() && isMoving(row));
    }

    private boolean isMoving(ParkedEvent row) {
        return parking.front(Parking.Due.of(row))
                .map(Parking.Front::event)
                .filter(front -> front.status().state() == ParkedEvent.State.DISCARDED
                        || (front.status().isUntried()
                                && !isBlocked(
                                        front.listenerId(), front.received().message())))
                .isPresent();
    }

    private boolean isBlocked(String listenerId, Message message) {
        return policy.blockedUntil(listenerId, message.tenant()).isPresent();
    }

    /** To be called once this listener has tried a parked event. */
    void wakeLaterListeners(String listenerId, Message message) {
        Route route = routes.get().route(message.destination(), message.eventType());
        int order = route.recipient(listenerId).map(Recipient::order).orElse(Integer.MAX_VALUE);
        route.recipients().stream()
                .filter(other -> other.local() && other.order() > order)
                .flatMap(other -> parking.find(other.listener().id(), message.eventId()).stream())
                .filter(row -> row.status().isUntried() && row.status().dueAt() != null)
                .forEach(row -> {
                    parking.setDue(row.id(), Instant.EPOCH);
                    dueTimes.lookNow();
                });
    }
}
