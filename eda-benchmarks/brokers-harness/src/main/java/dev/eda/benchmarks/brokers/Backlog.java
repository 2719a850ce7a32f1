package dev.eda.benchmarks.brokers;

import dev.eda.benchmarks.workload.Application;
import dev.eda.benchmarks.workload.Contender;
import dev.eda.benchmarks.workload.Load;
import dev.eda.benchmarks.workload.Progress;
import dev.eda.benchmarks.workload.Setup;
import dev.eda.benchmarks.workload.Tally;
import java.time.Duration;

/** Stores events with an application that doesn't listen, and drains them with a new one each time. */
final class Backlog implements AutoCloseable {

    private final Contender contender;
    private final Setup setup;
    private final KeyOrder order = new KeyOrder();
    private final Application storing;
    private final Load load;
    private long drained;

    /** The listener blocks for the given time on each event. */
    Backlog(Contender contender, Setup setup, Duration work) {
        this.contender = contender;
        this.setup = setup;
        this.storing = new Application(contender, setup.withRole(Setup.Role.STORE), null);
        this.load = new Load(storing, setup);
        storing.tally()
                .observe(
                        work.isZero()
                                ? order::handled
                                : id -> {
                                    Progress.sleepUntil(System.nanoTime() + work.toNanos());
                                    order.handled(id);
                                });
    }

    /** Confirmed events a second. */
    double store(int count) {
        return load.storeInKeyOrder(count);
    }

    /** Events a second from the first handled to the last. Throws unless all are handled, and in key order. */
    double drain() {
        Tally tally = storing.tally();
        long count = load.published() - drained;
        tally.restartClock();
        try (Application draining = new Application(contender, setup.withRole(Setup.Role.DRAIN), null, tally)) {
            tally.awaitAll(load.published());
        }
        order.verify();
        drained += count;
        return count * 1e9 / tally.nanosFromFirstToLast();
    }

    @Override
    public void close() {
        load.close();
        storing.close();
    }
}
