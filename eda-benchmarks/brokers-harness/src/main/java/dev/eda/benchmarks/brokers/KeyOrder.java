package dev.eda.benchmarks.brokers;

import dev.eda.benchmarks.workload.Setup;
import java.util.concurrent.atomic.AtomicLongArray;
import org.jspecify.annotations.Nullable;

/** Checks that the events of each key are handled in the order in which {@link Load#storeInKeyOrder} published them. */
final class KeyOrder {

    /** With one hot key, these are 1,000 interleaved sequences, each of which has one publisher and so an order. */
    private final AtomicLongArray lastIds = new AtomicLongArray(Setup.PLAIN.keys());

    private volatile @Nullable String violation;

    /** Doesn't throw, since a contender would only retry. */
    void handled(long id) {
        long last = lastIds.getAndSet((int) (id % lastIds.length()), id);
        if (last > id) {
            violation = "Event " + id + " was handled after event " + last + " of the same key";
        }
    }

    void verify() {
        if (violation != null) {
            throw new IllegalStateException(violation);
        }
    }
}
