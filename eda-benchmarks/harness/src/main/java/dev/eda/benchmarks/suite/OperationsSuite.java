package dev.eda.benchmarks.suite;

import dev.eda.benchmarks.report.Options;
import dev.eda.benchmarks.report.Table;
import dev.eda.benchmarks.workload.Server;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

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
        Options options = Options.checked(USAGE, arguments);
        List<String> command = new ArrayList<>(List.of("dev.eda.benchmarks.operations.OperationsWorker"));
        command.addAll(List.of(arguments));
        Table table = new Table(List.of("EDA"));
        boolean passed;
        try (Servers servers = new Servers()) {
            servers.start(Server.POSTGRES);
            passed = new ContenderJvm("EDA", "operations-eda", "operations")
                    .run(options, command, servers.environment(), table);
        }
        table.print("Operations: " + Table.platform());
        System.exit(passed ? 0 : 1);
    }
}
