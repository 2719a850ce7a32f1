package dev.eda.state;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/**
 * Entities by id. Thread-safe, provided that nobody changes an entity after handing it over. A bean of this type is
 * listed on the actuator endpoint.
 */
public interface StateRepository<T> {

    String name();

    Optional<T> get(String id);

    default void put(String id, T entity) {
        Assert.notNull(entity, "The entity must not be null");
        compute(id, present -> entity);
    }

    /**
     * Replaces an entity atomically, and returns the new one. Null stands for an absent entity, both ways. If the
     * function throws, nothing changes. It must not use this repository.
     */
    Optional<T> compute(String id, Function<@Nullable T, @Nullable T> change);

    default void remove(String id) {
        compute(id, present -> null);
    }

    void clear();

    long size();

    /**
     * The next entities, in the order of their ids.
     *
     * @param after the last id of the page before, or null for the first page
     */
    List<Map.Entry<String, T>> page(@Nullable String after, int limit);

    /** All entities, without holding them all in memory. It may or may not see changes that are made meanwhile. */
    Stream<Map.Entry<String, T>> stream();
}
