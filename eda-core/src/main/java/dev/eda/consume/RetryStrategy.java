package dev.eda.consume;

import dev.eda.listener.Recipient;
import dev.eda.listener.Routes;
import dev.eda.spi.Workload;
import dev.eda.workers.Problem;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** Where a group's events wait when they can't be handled now: in its parking, or else in their lanes. */
interface RetryStrategy {

    // The consumer's thread calls these.

    FetchedTask newTask(FetchedEvent event, Recipient recipient, Window.Slot slot);

    default void start() {}

    /** Throws if events couldn't be parked now. */
    default void checkStore() {}

    /** Called after each fetch and before its events are submitted. Returns the routes to use for them. */
    Routes afterFetch(boolean fetched);

    /** The routes with every listener that is registered now, here or on another instance. */
    Routes latestRoutes();

    /**
     * Waits until the fetched events may be submitted.
     *
     * @param keepPartitions waits a moment while it keeps the assignment alive, and returns false if the consumer stops
     * @return false if the consumer stops first
     */
    default boolean awaitReady(BooleanSupplier keepPartitions) {
        return true;
    }

    /** Does for a whole fetch what each of its tasks would otherwise do for itself. */
    default void beforeSubmit(List<FetchedTask> tasks) {}

    /** Called before each fetch. Returns how soon it needs to be called again. */
    default Duration upkeep() {
        return ChronoUnit.FOREVER.getDuration();
    }

    default boolean wantsMore() {
        return true;
    }

    /** Deals with what a partition that is leaving hasn't finished in time. */
    default void letGo(Window window) {
        window.abandon();
    }

    /** Whether it has work that a stop should wait for, beyond that in the windows. */
    default boolean isBusy() {
        return false;
    }

    default void stop() {}

    // Any thread may call the rest.

    Stream<Problem> problems();

    default void lookAtParking() {}

    /** Parks these listeners' events from now on, and no others'. */
    default void pauseOnly(Set<String> listenerIds) {}

    default Set<String> tripped() {
        return Set.of();
    }

    default Workload workload() {
        return Workload.IDLE;
    }
}
