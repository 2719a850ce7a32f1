package dev.eda.cqrs.store;

import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Documents on the heap, for tests. */
final class MemoryDocuments implements Documents {

    private final MemoryTransactions transactions;
    private final Map<String, NavigableMap<String, String>> byKind = new HashMap<>();

    MemoryDocuments(MemoryTransactions transactions) {
        this.transactions = transactions;
    }

    @Override
    public Optional<String> read(String kind, String id) {
        return transactions.reading(() -> Optional.ofNullable(of(kind).get(id)));
    }

    @Override
    public Optional<String> lock(String kind, String id) {
        return read(kind, id);
    }

    @Override
    public void put(String kind, String id, String content) {
        change(kind, id, content);
    }

    @Override
    public void delete(String kind, String id) {
        change(kind, id, null);
    }

    private void change(String kind, String id, @Nullable String content) {
        String before = of(kind).get(id);
        transactions.onRollback(() -> set(kind, id, before));
        set(kind, id, content);
    }

    private void set(String kind, String id, @Nullable String content) {
        byKind.computeIfAbsent(kind, unused -> new TreeMap<>()).compute(id, (unused, before) -> content);
        byKind.remove(kind, Map.of());
    }

    @Override
    public List<String> ids(String kind, String after, int limit) {
        return transactions.reading(() ->
                of(kind).tailMap(after, false).keySet().stream().limit(limit).toList());
    }

    private NavigableMap<String, String> of(String kind) {
        return byKind.getOrDefault(kind, Collections.emptyNavigableMap());
    }

    @Override
    public long count(String kind) {
        return transactions.reading(() -> of(kind).size());
    }
}
