package dev.eda.benchmarks.brokers;

import dev.eda.benchmarks.workload.Setup;
import java.time.Duration;

/** How many events make a round last as long as it should, going by the round before. */
final class RoundSize {

    private static final int FIRST = 2000;

    /** A small backlog is drained in a fetch or two, which overstates the rate. */
    private static final int MAX_GROWTH = 10;

    /** Redis holds a backlog in memory. */
    private static final int MAX_BYTES = 300_000_000;

    private final Duration round;
    private final int max;
    private int events = FIRST;
    private boolean growing = true;

    RoundSize(Duration round, Setup setup) {
        this.round = round;
        this.max = MAX_BYTES / setup.bytes();
    }

    int events() {
        return events;
    }

    /** Whether the next round would still be too short to be timed. */
    boolean growing() {
        return growing;
    }

    void adapt(double eventsPerSecond) {
        int wanted = (int) Math.min(max, Math.ceil(eventsPerSecond * round.toMillis() / 1000));
        growing = wanted > events * MAX_GROWTH;
        events = Math.min(wanted, events * MAX_GROWTH);
    }
}
