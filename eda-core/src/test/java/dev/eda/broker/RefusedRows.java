package dev.eda.broker;

import dev.eda.store.Chain;
import dev.eda.store.ParkedEvent;
import dev.eda.store.Parking;
import java.lang.reflect.Proxy;
import java.time.Instant;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongConsumer;

/** As much of a {@link Parking} as a relay uses, for events that have a key. */
final class RefusedRows {
    private final NavigableMap<Long, ParkedEvent> rows = new TreeMap<>();
    private long lastId;

    volatile CompletableFuture<?> scansMayGoOn = CompletableFuture.completedFuture(true);
    final AtomicInteger lookUps = new AtomicInteger();

    Parking asParking() {
        return (Parking) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Parking.class},
                (proxy, method, arguments) -> RefusedRows.class
                        .getDeclaredMethod(method.getName(), method.getParameterTypes())
                        .invoke(this, arguments));
    }

    /** Each row as its event's id and its state. */
    synchronized List<String> states() {
        return rows.values().stream()
                .map(row ->
                        row.received().message().eventId() + " " + row.status().state())
                .toList();
    }

    /** Replays or discards the oldest row, as an operator does. */
    synchronized void reviveFirst(ParkedEvent.State state) {
        update(rows.firstKey(), new ParkedEvent.Status(state, Instant.EPOCH, 0, true, null));
    }

    synchronized OptionalLong add(ParkedEvent row) {
        rows.put(++lastId, new ParkedEvent(lastId, row.listenerId(), row.chain(), row.received(), row.status()));
        return OptionalLong.of(lastId);
    }

    synchronized boolean holds(Chain chain) {
        lookUps.incrementAndGet();
        return rows.values().stream().anyMatch(row -> row.chain().equals(chain));
    }

    void forEachChain(LongConsumer hashes) {
        scansMayGoOn.join();
        synchronized (this) {
            rows.values().forEach(row -> hashes.accept(row.chain().hash()));
        }
    }

    synchronized List<Parking.Due> due(Parking.Scope scope, Instant now, int max) {
        return rows.values().stream()
                .filter(row -> row.status().dueAt() != null)
                .limit(max)
                .map(Parking.Due::of)
                .toList();
    }

    synchronized Optional<Parking.Front> front(Parking.Due due) {
        List<ParkedEvent> chain = rows.values().stream()
                .filter(row -> row.chain().equals(due.chain()))
                .toList();
        return chain.stream()
                .findFirst()
                .map(first ->
                        new Parking.Front(first, chain.size() > 1 ? chain.get(1).id() : null));
    }

    synchronized boolean update(long id, ParkedEvent.Status status) {
        return rows.computeIfPresent(
                        id, (same, row) -> new ParkedEvent(id, row.listenerId(), row.chain(), row.received(), status))
                != null;
    }

    synchronized void remove(Parking.Front front) {
        rows.remove(front.event().id());
        if (front.nextId() != null) {
            update(front.nextId(), ParkedEvent.Status.untried(Instant.EPOCH));
        }
    }
}
