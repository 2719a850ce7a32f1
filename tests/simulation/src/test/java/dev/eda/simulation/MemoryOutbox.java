package dev.eda.simulation;

import dev.eda.EventEnvelope;
import dev.eda.spi.Outgoing;
import dev.eda.spi.PublishTarget;
import dev.eda.spi.TransactionInfo;
import dev.eda.store.OutboxStore;
import dev.eda.transport.Message;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;

/** Ids are drawn when the rows are written, and the rows appear at the commit. It has no delayed events. */
final class MemoryOutbox implements OutboxStore {

    private final MemoryDatabase database;
    private final NavigableMap<Long, Message> rows = new TreeMap<>();
    private long lastId;

    MemoryOutbox(MemoryDatabase database) {
        this.database = database;
    }

    @Override
    public String name() {
        return "outbox";
    }

    @Override
    public PublishTarget publishTarget(Reader reader) {
        return new PublishTarget() {
            @Override
            public long maxEventSize() {
                return Math.min(1 << 20, reader.maxEventSize());
            }

            @Override
            public void admit(EventEnvelope event, TransactionInfo transaction) {
                reader.check(event);
            }

            @Override
            public void accept(List<Outgoing> events) {
                events.forEach(event -> rows.put(++lastId, event.message()));
                reader.committed(false);
            }

            @Override
            public void acceptAfter(TransactionInfo ended, List<Outgoing> events) {
                accept(events);
            }

            @Override
            public Staged stage(List<Outgoing> events) {
                for (Outgoing event : events) {
                    long id = ++lastId;
                    database.onCommit(() -> rows.put(id, event.message()));
                }
                return committed -> {
                    if (committed) {
                        reader.committed(false);
                    }
                };
            }
        };
    }

    @Override
    public Status status(boolean lookForRows) {
        return new Status(lookForRows && !rows.isEmpty(), null);
    }

    @Override
    public void releaseDue(Instant now) {
        throw new UnsupportedOperationException("The status never says that an event is due");
    }

    @Override
    public Batch oldest(int max) {
        return oldest(message -> true, max);
    }

    @Override
    public List<String> destinations() {
        return rows.values().stream().map(Message::destination).distinct().toList();
    }

    @Override
    public Batch oldestOf(String destination, int max) {
        return oldest(message -> message.destination().equals(destination), max);
    }

    private Batch oldest(Predicate<Message> test, int max) {
        List<Long> ids = rows.entrySet().stream()
                .filter(row -> test.test(row.getValue()))
                .limit(max)
                .map(Map.Entry::getKey)
                .toList();
        return new Batch(ids, ids.stream().map(rows::get).toList(), ids.size() == max);
    }

    @Override
    public void delete(List<Long> ids) {
        ids.forEach(rows::remove);
    }

    @Override
    public long newest(Set<String> destinations, long upTo) {
        return rows.headMap(upTo, true).entrySet().stream()
                .filter(row -> destinations.contains(row.getValue().destination()))
                .mapToLong(Map.Entry::getKey)
                .max()
                .orElse(0);
    }
}
