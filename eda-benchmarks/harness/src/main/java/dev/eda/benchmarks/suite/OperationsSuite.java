package dev.eda.benchmarks.suite;

import dev.eda.benchmarks.report.Options;
import java.io.IOException;

/** Runs EDA with its metrics, endpoint and console. No peer has these. */
public final class OperationsSuite {

    private static final String USAGE = """
            Usage: eda-benchmarks/run operations [options]
              --warm-up=SECONDS  before metrics on and off are compared (40)
              --round=SECONDS    the length of a round (2)
              --rounds=N         timed rounds, of which the median is reported; three times as many for metrics (3)
              --backlog=N        the stored events; a tenth as many are dead letters (1000000)
              --jvm=ARGUMENT     for the application's JVM; repeatable
              --property=KEY=VALUE  a Spring property; repeatable
              --short            tiny defaults, to check that everything runs
            """;

    private OperationsSuite() {}

    public static void main(String[] arguments) throws IOException, InterruptedException {
        Options.checked(USAGE, arguments);
        new ContenderJvm("EDA", "operations-eda", "operations")
                .runAloneAndExit("Operations", "dev.eda.benchmarks.operations.OperationsWorker", arguments);
    }
}
