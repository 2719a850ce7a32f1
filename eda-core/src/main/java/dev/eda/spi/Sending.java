package dev.eda.spi;

import dev.eda.workers.Problem;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** Takes published events, and sees them to their transport. Thread-safe. */
public interface Sending {

    PublishTarget publishTarget();

    /** What has been published and not yet sent. */
    Workload workload();

    /** Returns a test for whether the transport has all of these destinations' events that are committed by now. */
    BooleanSupplier sentSoFar(Set<String> destinations);

    /** Starts the background work. It may be called again after {@link #stop()}. */
    void start();

    /** Stops the background work and waits for it. The publish target keeps working. */
    void stop();

    /** Says that there may be work which no publisher has announced. */
    default void wakeUp() {}

    default List<Problem> problems() {
        return List.of();
    }
}
