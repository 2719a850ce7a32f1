package dev.eda.benchmarks.suite;

import dev.eda.benchmarks.report.Options;
import java.io.IOException;

/** Measures a fast listener's latency alone, and beside each kind of bad neighbour. */
public final class NeighboursSuite {

    private static final String USAGE = """
            Usage: eda-benchmarks/run neighbours [options]
              --neighbours=LIST  of none, hung, none-transactional, hung-transactional, slow, hot-key, failing, rated (all)
              --warm-up=SECONDS  once, before the first (16)
              --round=SECONDS    the length of a round (3)
              --rounds=N         timed rounds, of which the median is reported (3)
              --jvm=ARGUMENT     for the application's JVM; repeatable
              --property=KEY=VALUE  a Spring property; repeatable
              --short            tiny defaults and backlogs, to check that everything runs
            """;

    private NeighboursSuite() {}

    public static void main(String[] arguments) throws IOException, InterruptedException {
        Options.checked(USAGE, arguments);
        new ContenderJvm("EDA", "database-eda", "neighbours")
                .runAloneAndExit("Bad neighbours", "dev.eda.benchmarks.neighbours.NeighboursWorker", arguments);
    }
}
