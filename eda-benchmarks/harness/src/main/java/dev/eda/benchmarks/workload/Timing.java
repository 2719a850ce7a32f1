package dev.eda.benchmarks.workload;

import dev.eda.benchmarks.report.Options;
import java.time.Duration;

/**
 * How long and how much to measure.
 *
 * @param warmUp once for each JVM
 * @param hold how long the old snapshot is held
 * @param soak how long the soak runs
 * @param stored the events that D drains
 * @param storedByTime whether a contender that would need more than two rounds for them gets fewer
 * @param backlog the large backlog; the small one, and the number of parked events, is a tenth of it
 */
public record Timing(
        Duration warmUp,
        Duration round,
        int rounds,
        Duration hold,
        Duration soak,
        int stored,
        boolean storedByTime,
        int backlog) {

    public static Timing of(Options options) {
        return of(options, 2);
    }

    /** The database suite has shorter rounds, because it has so many. */
    public static Timing ofDatabaseSuite(Options options) {
        return of(options, 1.5);
    }

    private static Timing of(Options options, double roundSeconds) {
        boolean brief = options.flag("short");
        return new Timing(
                options.seconds("warm-up", brief ? 1 : 40),
                options.seconds("round", brief ? 0.5 : roundSeconds),
                options.count("rounds", brief ? 1 : 3),
                options.seconds("hold", brief ? 1 : 120),
                // The option is in minutes.
                options.seconds("soak", brief ? 0.05 : 30).multipliedBy(60),
                options.count("stored", brief ? 1000 : 20_000),
                options.text("stored", "").isEmpty(),
                options.count("backlog", brief ? 10_000 : 1_000_000));
    }
}
