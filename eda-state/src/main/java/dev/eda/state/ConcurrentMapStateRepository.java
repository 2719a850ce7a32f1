package dev.eda.state;

import dev.eda.Names;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Entities on the heap. */
public final class ConcurrentMapStateRepository<T> implements StateRepository<T> {

    private final String name;
    private final ConcurrentHashMap<String, T> entities = new ConcurrentHashMap<>();

    /** Only for paging. It changes under the map's lock on the id, and only when an entity comes or goes. */
    private final NavigableSet<String> ids = new ConcurrentSkipListSet<>();

    public ConcurrentMapStateRepository(String name) {
        this.name = Names.check("repository's name", name);
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public Optional<T> get(String id) {
        return Optional.ofNullable(entities.get(id));
    }

    @Override
    public Optional<T> compute(String id, Function<@Nullable T, @Nullable T> change) {
        return Optional.ofNullable(entities.compute(id, (unused, present) -> {
            T next = change.apply(present);
            if (next == null) {
                ids.remove(id);
            } else if (present == null) {
                ids.add(id);
            }
            return next;
        }));
    }

    @Override
    public void clear() {
        ids.forEach(this::remove);
    }

    @Override
    public long size() {
        return entities.mappingCount();
    }

    @Override
    public List<Map.Entry<String, T>> page(@Nullable String after, int limit) {
        return (after == null ? ids : ids.tailSet(after, false))
                .stream()
                        .flatMap(id -> get(id).map(entity -> Map.entry(id, entity)).stream())
                        .limit(limit)
                        .toList();
    }

    @Override
    public Stream<Map.Entry<String, T>> stream() {
        return entities.entrySet().stream().map(Map.Entry::copyOf);
    }
}
