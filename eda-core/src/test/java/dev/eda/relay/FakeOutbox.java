package dev.eda.relay;

import dev.eda.spi.PublishTarget;
import dev.eda.store.OutboxStore;
import dev.eda.transport.Message;
import java.time.Instant;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** An outbox in memory, into which a test writes as this instance or as another. */
public final class FakeOutbox implements OutboxStore {
    private final NavigableMap<Long, Message> rows = new TreeMap<>();
    private final NavigableMap<Instant, Message> delayed = new TreeMap<>();
    private long lastId;
    private Reader reader;

    public final AtomicInteger polls = new AtomicInteger();

    /** Runs after each read of rows, and is given what was read. */
    public volatile Consumer<List<Message>> afterRead = messages -> {};

    /** Adds rows without telling the relay, as another instance does. */
    public synchronized void add(List<Message> messages) {
        messages.forEach(message -> rows.put(++lastId, message));
    }

    public synchronized int size() {
        return rows.size();
    }

    void commit(Message message) {
        add(List.of(message));
        reader.committed(false);
    }

    synchronized void commitDelayed(Message message, Instant due) {
        delayed.put(due, message);
        reader.committed(true);
    }

    @Override
    public String name() {
        return "outbox";
    }

    @Override
    public PublishTarget publishTarget(Reader relay) {
        reader = relay;
        return null;
    }

    @Override
    public synchronized Status status(boolean lookForRows) {
        polls.incrementAndGet();
        return new Status(lookForRows && !rows.isEmpty(), delayed.isEmpty() ? null : delayed.firstKey());
    }

    @Override
    public synchronized int releaseDue(Instant now, BiFunction<Message, Instant, Message> atCronTime) {
        List<Message> due = List.copyOf(delayed.headMap(now, true).values());
        add(due);
        delayed.headMap(now, true).clear();
        return due.size();
    }

    @Override
    public void takeOver(Batch batch) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Batch oldest(int max) {
        return read(message -> true, max);
    }

    @Override
    public synchronized List<String> destinations() {
        return rows.values().stream().map(Message::destination).distinct().toList();
    }

    @Override
    public Batch oldestOf(String destination, int max) {
        return read(message -> message.destination().equals(destination), max);
    }

    private Batch read(Predicate<Message> test, int max) {
        Batch batch;
        synchronized (this) {
            List<Long> ids = rows.keySet().stream()
                    .filter(id -> test.test(rows.get(id)))
                    .limit(max)
                    .toList();
            batch = new Batch(ids, ids.stream().map(rows::get).toList(), ids.size() == max);
        }
        afterRead.accept(batch.messages());
        return batch;
    }

    @Override
    public synchronized void delete(List<Long> ids) {
        ids.forEach(rows::remove);
    }

    @Override
    public synchronized long newest(Set<String> destinations, long upTo) {
        return rows.headMap(upTo, true).descendingKeySet().stream()
                .filter(id -> destinations.contains(rows.get(id).destination()))
                .findFirst()
                .orElse(0L);
    }
}
