package dev.eda.state.store;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The latest entries, on the heap. */
final class HeapEntries implements Entries {

    private final long maxSize;
    private final Map<String, NavigableMap<Long, Filed>> byTerm = new HashMap<>();
    private Head head = new Head(0, Map.of());

    HeapEntries(long maxSize) {
        this.maxSize = maxSize;
    }

    @Override
    public synchronized Head head() {
        return head;
    }

    @Override
    public synchronized Set<String> inUse(List<String> terms) {
        return terms.stream().filter(byTerm::containsKey).collect(Collectors.toSet());
    }

    @Override
    public synchronized boolean apply(long counter, Change change) {
        if (counter != head.counter()) {
            return false;
        }
        head = change.next();
        change.removed().forEach(term -> List.copyOf(under(term).values()).forEach(this::remove));
        for (Filed filed : change.added()) {
            Long sequence = filed.entry().sequence();
            filed.terms()
                    .forEach(term -> byTerm.computeIfAbsent(term, unused -> new TreeMap<>())
                            .put(sequence, filed));
        }
        while (under(Terms.ALL).size() > maxSize) {
            remove(under(Terms.ALL).firstEntry().getValue());
        }
        return true;
    }

    private void remove(Filed filed) {
        for (String term : filed.terms()) {
            byTerm.computeIfPresent(term, (unused, entries) -> {
                entries.remove(filed.entry().sequence());
                return entries.isEmpty() ? null : entries;
            });
        }
    }

    @Override
    public synchronized Page read(String term, long afterSequence) {
        // Not a stream, which would first count all that follows.
        Iterator<Filed> rest =
                under(term).tailMap(afterSequence, false).values().iterator();
        List<MessageStoreEntry> entries = new ArrayList<>();
        while (rest.hasNext() && entries.size() < PAGE) {
            entries.add(rest.next().entry());
        }
        return new Page(entries, rest.hasNext());
    }

    private NavigableMap<Long, Filed> under(String term) {
        return byTerm.getOrDefault(term, Collections.emptyNavigableMap());
    }
}
