package dev.eda.privacy;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** For an application without a database, whose events end with the process as these keys do. */
public final class MemoryKeyStore implements SubjectKeyStore {

    private final Map<String, Row> byId = new HashMap<>();
    private final Map<String, String> idsBySubject = new HashMap<>();
    private final Set<String> destroyed = new HashSet<>();

    @Override
    public synchronized Optional<Row> find(String id) {
        return Optional.ofNullable(byId.get(id));
    }

    @Override
    public synchronized Optional<Row> findBySubject(String subject) {
        return Optional.ofNullable(idsBySubject.get(subject)).map(byId::get);
    }

    @Override
    public synchronized boolean add(Row row) {
        boolean isNew = idsBySubject.putIfAbsent(row.subject(), row.id()) == null;
        if (isNew) {
            byId.put(row.id(), row);
        }
        return isNew;
    }

    @Override
    public synchronized boolean destroy(String subject) {
        String id = idsBySubject.remove(subject);
        if (id != null) {
            byId.put(id, new Row(id, id, null));
            destroyed.add(id);
        }
        return id != null;
    }

    @Override
    public synchronized Set<String> newlyDestroyed() {
        Set<String> ids = Set.copyOf(destroyed);
        destroyed.clear();
        return ids;
    }

    /** All that is here was wrapped by this process. */
    @Override
    public List<Row> wrappedOtherwise(Set<String> prefixes, String afterId, int limit) {
        return List.of();
    }

    @Override
    public synchronized void rewrap(String id, String wrapped) {
        byId.computeIfPresent(id, (same, row) -> row.wrapped() == null ? row : new Row(id, row.subject(), wrapped));
    }
}
