package dev.eda.benchmarks.brokers;

import dev.eda.benchmarks.report.Options;
import java.time.Duration;

/** How long and how often to measure. */
record Schedule(Duration warmUp, Duration round, int rounds) {

    static Schedule of(Options options) {
        boolean brief = options.flag("short");
        return new Schedule(
                options.seconds("warm-up", brief ? 0 : 9),
                options.seconds("round", brief ? 0.3 : 1.5),
                options.count("rounds", brief ? 1 : 3));
    }
}
