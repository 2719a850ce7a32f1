package dev.eda.spi;

import dev.eda.EventEnvelope;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Which events a listener wants.
 *
 * @param destinations empty for all but the {@linkplain ReservedDestinations#contains reserved} ones
 * @param eventClasses those that the listener takes
 * @param order among the listeners of one event, lower values run first
 * @param condition tested on the delivery thread before each attempt
 */
public record Selector(
        List<EventPattern> patterns,
        Set<String> destinations,
        Set<Class<?>> eventClasses,
        int order,
        @Nullable Predicate<EventEnvelope> condition) {

    public static Selector of(EventPattern pattern) {
        return new Selector(List.of(pattern), Set.of(), Set.of(), 0, null);
    }

    public boolean matches(String destination, String eventType) {
        return (destinations.isEmpty()
                        ? !ReservedDestinations.contains(destination)
                        : destinations.contains(destination))
                && patterns.stream().anyMatch(pattern -> pattern.matches(eventType));
    }

    /** Whether some event could match both, conditions aside. */
    public boolean overlaps(Selector other) {
        return (destinations.isEmpty()
                        || other.destinations.isEmpty()
                        || !Collections.disjoint(destinations, other.destinations))
                && patterns.stream().anyMatch(mine -> other.patterns.stream().anyMatch(mine::overlaps));
    }
}
