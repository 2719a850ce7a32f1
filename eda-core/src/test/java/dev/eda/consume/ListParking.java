package dev.eda.consume;

import dev.eda.store.Chain;
import dev.eda.store.ParkedEvent;
import dev.eda.store.Parking;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** As much of a {@link Parking} as a consumer uses, for events that have a key. */
final class ListParking {

    private final NavigableMap<Long, ParkedEvent> rows = new TreeMap<>();
    private long lastId;
    volatile boolean down;
    volatile int bulkWrites;

    Parking asParking() {
        return (Parking) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {Parking.class}, (proxy, method, arguments) -> {
                    if (down) {
                        throw new IllegalStateException("The database is down");
                    }
                    synchronized (this) {
                        return Arrays.stream(ListParking.class.getDeclaredMethods())
                                        .anyMatch(own -> own.getName().equals(method.getName()))
                                ? ListParking.class
                                        .getDeclaredMethod(method.getName(), method.getParameterTypes())
                                        .invoke(this, arguments)
                                : InvocationHandler.invokeDefault(proxy, method, arguments);
                    }
                });
    }

    synchronized List<ParkedEvent> rows() {
        return List.copyOf(rows.values());
    }

    OptionalLong add(ParkedEvent row) {
        rows.put(++lastId, new ParkedEvent(lastId, row.listenerId(), row.chain(), row.received(), row.status()));
        return OptionalLong.of(lastId);
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // The proxy holds the lock.
    void addAll(List<ParkedEvent> events) {
        bulkWrites++;
        events.forEach(this::add);
    }

    boolean holds(Chain chain) {
        return rows.values().stream().anyMatch(row -> chain.equals(row.chain()));
    }

    List<Parking.Due> due(Parking.Scope scope, Instant now, int max) {
        return rows.values().stream()
                .map(Parking.Due::of)
                .filter(row -> scope.listenerIds().contains(row.listenerId())
                        && !row.dueAt().isAfter(now))
                .limit(max)
                .toList();
    }

    List<Parking.Front> fronts(Parking.Due due, int max) {
        List<ParkedEvent> chain = rows.values().stream()
                .filter(row -> row.chain().equals(due.chain()))
                .limit(max + 1)
                .toList();
        return IntStream.range(0, Math.min(max, chain.size()))
                .mapToObj(i -> new Parking.Front(
                        chain.get(i), i + 1 < chain.size() ? chain.get(i + 1).id() : null))
                .toList();
    }

    boolean update(long id, ParkedEvent.Status status) {
        return rows.computeIfPresent(
                        id, (same, row) -> new ParkedEvent(id, row.listenerId(), row.chain(), row.received(), status))
                != null;
    }

    void setDue(long id, Instant dueAt) {
        if (rows.containsKey(id)) {
            update(id, rows.get(id).status().dueAt(dueAt));
        }
    }

    void postpone(List<Long> ids, Instant dueAt) {
        ids.forEach(id -> setDue(id, dueAt));
    }

    void removeAll(List<Parking.Front> fronts) {
        fronts.forEach(front -> rows.remove(front.event().id()));
        Long next = fronts.get(fronts.size() - 1).nextId();
        if (next != null && rows.get(next).status().dueAt() == null) {
            setDue(next, Instant.EPOCH);
        }
    }
}
