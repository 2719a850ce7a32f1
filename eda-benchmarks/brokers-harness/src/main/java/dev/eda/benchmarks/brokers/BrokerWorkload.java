package dev.eda.benchmarks.brokers;

import dev.eda.benchmarks.report.Figure;
import dev.eda.benchmarks.workload.Setup;
import java.time.Duration;
import java.util.List;

/** In the order of running. The large events come last, since the disk is busy for a while after them. */
enum BrokerWorkload {
    DRAIN,
    DRAIN_5MS,
    DRAIN_100MS,
    PUBLISH,
    A,
    PUBLISH_ALL,
    HOT_KEY,
    LATENCY,
    LATENCY_OUTBOX,
    LARGE;

    Setup setup() {
        return switch (this) {
            case DRAIN, DRAIN_5MS, DRAIN_100MS, PUBLISH_ALL -> Setup.PLAIN.batched();
            case PUBLISH, A, LATENCY, LATENCY_OUTBOX -> Setup.PLAIN;
            case HOT_KEY -> Setup.PLAIN.batched().withOneKey();
            case LARGE -> Setup.PLAIN.withBytes(100_000);
        };
    }

    /** How long the listener blocks on each event. */
    Duration work() {
        return switch (this) {
            case DRAIN_5MS -> Duration.ofMillis(5);
            case DRAIN_100MS -> Duration.ofMillis(100);
            default -> Duration.ZERO;
        };
    }

    boolean blocks() {
        return !work().isZero();
    }

    /** The figure of a workload whose listener blocks. */
    Figure blockingDrain(List<Double> rates) {
        return new Figure("Drain, " + work().toMillis() + " ms listener, in key order, events/s", rates);
    }

    /** In a round of few waits, the last one would weigh too much, since it leaves most threads idle. */
    Duration round(Duration usual) {
        return this == DRAIN_100MS ? usual.multipliedBy(4) : usual;
    }

    boolean needsDatabase() {
        return this == A || this == LATENCY_OUTBOX;
    }

    /**
     * The first also warms the server, whose compiler shares the cores, and A has the most code to compile.
     * EDA's own workloads come after the others, which have warmed the same code.
     */
    Duration warmUp(Duration usual) {
        return switch (this) {
            case DRAIN -> usual.multipliedBy(3);
            case DRAIN_5MS, DRAIN_100MS, PUBLISH -> usual;
            case A -> usual.multipliedBy(2);
            case PUBLISH_ALL, HOT_KEY, LATENCY, LATENCY_OUTBOX, LARGE -> usual.dividedBy(3);
        };
    }
}
