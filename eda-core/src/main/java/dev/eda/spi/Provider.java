package dev.eda.spi;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/** A provider that stores events. Thread-safe. */
public interface Provider extends Sending {

    Transport transport();

    /** Its outbox, or whatever else takes its events. */
    Sending sending();

    @Override
    default PublishTarget publishTarget() {
        return sending().publishTarget();
    }

    @Override
    default Workload workload() {
        return sending().workload();
    }

    @Override
    default BooleanSupplier sentSoFar(Set<String> destinations) {
        return sending().sentSoFar(destinations);
    }

    @Override
    default void wakeUp() {
        sending().wakeUp();
    }

    /** Whether a new group that took this one's place would repeat events, or leave some of its unread ones behind. */
    boolean hasPastOf(String group);

    /** By destination, how many events these groups have yet to read, where they aren't in the database. */
    default Map<String, Long> backlog(Set<String> groups, Predicate<String> destinations) {
        return Map.of();
    }

    /** Sends now, whatever transaction is open, and past the outbox if that can be done. It keeps no order. */
    default void sendAtOnce(Outgoing message) {
        publishTarget().accept(List.of(message));
    }

    /** Gives its connections back, for good. */
    default void close() {}
}
