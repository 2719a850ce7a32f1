package dev.eda.consume;

import dev.eda.listener.Routes;
import dev.eda.spi.Problem;
import dev.eda.spi.Workload;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** What differs between a group with parking and one without. All but the dispatcher run on the consumer's thread. */
interface RetryStrategy {

    Dispatcher dispatcher();

    /** Throws if events couldn't be parked now. */
    default void checkStore() {}

    /** Called after each fetch and before its events are submitted. Returns the routes to use for them. */
    Routes afterFetch(Windows windows, boolean fetched);

    /**
     * Waits until the fetched events may be submitted.
     *
     * @param keepPartitions waits a moment while it keeps the assignment alive, and returns false if the consumer stops
     * @return false if the consumer stops first
     */
    default boolean awaitReady(Windows windows, BooleanSupplier keepPartitions) {
        return true;
    }

    /** Submits anything that has fallen due, and returns how long until more might. */
    Duration submitDue(Windows windows, Lanes lanes);

    boolean wantsMore();

    // Any thread may call the rest.

    default Collection<Problem> problems() {
        return List.of();
    }

    default void lookAtParking() {}

    /** Parks these listeners' events from now on, and no others'. */
    default void pauseOnly(Set<String> listenerIds) {}

    default Set<String> tripped() {
        return Set.of();
    }

    Workload workload(Windows windows);
}
