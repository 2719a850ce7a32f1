package dev.eda.benchmarks.workload;

import dev.eda.benchmarks.report.Options;
import java.time.Duration;

/**
 * How long and how much to measure.
 *
 * @param warmUp once for each JVM
 * @param hold how long the old snapshot is held
 * @param stored the events that D drains
 * @param backlog the large backlog; the small one, and the number of parked events, is a tenth of it
 */
public record Timing(Duration warmUp, Duration round, int rounds, Duration hold, int stored, int backlog) {

    public static Timing of(Options options) {
        boolean brief = options.flag("short");
        return new Timing(
                options.seconds("warm-up", brief ? 1 : 40),
                options.seconds("round", brief ? 0.5 : 2),
                options.count("rounds", brief ? 1 : 3),
                options.seconds("hold", brief ? 1 : 120),
                options.count("stored", brief ? 1000 : 20_000),
                options.count("backlog", brief ? 10_000 : 1_000_000));
    }
}
