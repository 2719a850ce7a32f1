package dev.eda.cqrs.store;

import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/** Streams on the heap, for tests. Its transactions already run one at a time, so it needs no locks. */
final class MemoryStreamStore implements StreamStore {

    private static final int PAGE = 1_000;

    private final MemoryTransactions transactions;
    private final List<Row> all = new ArrayList<>();
    private final NavigableMap<String, List<Row>> streams = new TreeMap<>();

    MemoryStreamStore(MemoryTransactions transactions) {
        this.transactions = transactions;
    }

    @Override
    public void lock(String key) {}

    @Override
    public Head lockStream(String stream) {
        List<Row> rows = streams.get(stream);
        return rows == null
                ? Head.NONE
                : new Head(rows.size(), rows.get(rows.size() - 1).message().eventId());
    }

    @Override
    public void insert(List<Row> rows) {
        for (Row row : rows) {
            transactions.onRollback(() -> {
                all.remove(all.size() - 1);
                streams.computeIfPresent(row.stream(), (unused, own) -> {
                    own.remove(own.size() - 1);
                    return own.isEmpty() ? null : own;
                });
            });
            all.add(row);
            streams.computeIfAbsent(row.stream(), unused -> new ArrayList<>()).add(row);
        }
    }

    @Override
    public List<Row> read(String stream, long afterVersion) {
        return transactions.reading(() -> slice(streams.getOrDefault(stream, List.of()), afterVersion, PAGE));
    }

    @Override
    public Page readAll(long afterPosition, int limit) {
        List<Row> rows = transactions.reading(() -> slice(all, afterPosition, limit));
        return new Page(afterPosition, rows, afterPosition + rows.size());
    }

    private static List<Row> slice(List<Row> rows, long after, int limit) {
        return List.copyOf(
                rows.subList((int) Math.min(rows.size(), after), (int) Math.min(rows.size(), after + limit)));
    }

    @Override
    public long lastPosition() {
        return transactions.reading(all::size);
    }

    @Override
    public boolean holds(String destination, String key) {
        return transactions.reading(() -> all.stream()
                .map(Row::message)
                .anyMatch(message -> message.destination().equals(destination) && key.equals(message.key())));
    }

    @Override
    public Optional<String> streamAfter(String name) {
        return transactions.reading(() -> Optional.ofNullable(streams.higherKey(name)));
    }
}
