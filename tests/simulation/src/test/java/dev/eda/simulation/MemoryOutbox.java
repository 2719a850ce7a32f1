package dev.eda.simulation;

import dev.eda.EventEnvelope;
import dev.eda.spi.Cron;
import dev.eda.spi.Outgoing;
import dev.eda.spi.PublishTarget;
import dev.eda.spi.Timers;
import dev.eda.spi.TransactionInfo;
import dev.eda.store.OutboxStore;
import dev.eda.transport.Message;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;

/** Ids are drawn when the rows are written, and the rows appear at the commit.  Its timers fire once. */
final class MemoryOutbox implements OutboxStore {

    private final MemoryDatabase database;
    private final NavigableMap<Long, Message> rows = new TreeMap<>();
    private final NavigableMap<String, Timer> timers = new TreeMap<>();
    private final Set<List<Object>> takenOver = new HashSet<>();
    private long lastId;

    /** Told of each timer that fires. */
    Consumer<Message> onFiring = message -> {};

    private record Timer(Instant dueAt, Message message) {}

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
            public Optional<Timers> timers() {
                return Optional.of(timersFor(reader));
            }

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
        return new Status(
                lookForRows && !rows.isEmpty(),
                timers.values().stream()
                        .map(Timer::dueAt)
                        .min(Comparator.naturalOrder())
                        .orElse(null));
    }

    @Override
    public int releaseDue(Instant now, BiFunction<Message, Instant, Message> atCronTime) {
        List<String> due = timers.keySet().stream()
                .filter(id -> !timers.get(id).dueAt().isAfter(now) && !database.isLocked(List.of("timer", id)))
                .toList();
        for (String id : due) {
            Message message = timers.remove(id).message();
            onFiring.accept(message);
            rows.put(++lastId, message);
        }
        return due.size();
    }

    @Override
    public void takeOver(Batch batch) {
        for (int i = 0; i < batch.ids().size(); i++) {
            if (takenOver.add(
                    List.of(batch.ids().get(i), batch.messages().get(i).eventId()))) {
                rows.put(++lastId, batch.messages().get(i));
            }
        }
    }

    private Timers timersFor(Reader reader) {
        return new Timers() {
            @Override
            public Instant now() {
                return Instant.ofEpochMilli(database.millis());
            }

            @Override
            public Change set(String id, Instant dueAt, Cron cron, Outgoing event, TransactionInfo transaction) {
                return change(id, transaction, () -> timers.put(id, new Timer(dueAt, event.message())));
            }

            @Override
            public Change cancel(String id, TransactionInfo transaction) {
                return change(id, transaction, () -> timers.remove(id));
            }

            private Change change(String id, TransactionInfo transaction, Runnable write) {
                if (transaction != null) {
                    database.lock(List.of("timer", id));
                    database.onCommit(write);
                }
                boolean found = timers.containsKey(id);
                if (transaction == null) {
                    write.run();
                }
                return new Change(found, committed -> reader.committed(true));
            }

            @Override
            public List<Waiting> list(String tenant, Position after, int max, Function<Message, EventEnvelope> read) {
                throw new UnsupportedOperationException();
            }
        };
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
