package dev.eda.benchmarks.outgoing;

import dev.eda.benchmarks.report.Options;
import dev.eda.benchmarks.report.Table;
import dev.eda.benchmarks.suite.ContenderJvm;
import dev.eda.benchmarks.suite.Servers;
import dev.eda.benchmarks.workload.Server;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Measures webhooks from the commit to a server on the loopback interface. */
public final class OutgoingSuite {
    private static final String USAGE = """
            Usage: eda-benchmarks/run outgoing [options]
              --workloads=LIST   of one, hand-written, hanging, backlog (all)
              --warm-up=SECONDS  before the first round (25)
              --round=SECONDS    the length of a round (3)
              --rounds=N         timed rounds, of which the median is reported (3)
              --backlog=N        the deliveries that wait (1000000)
              --jvm=ARGUMENT     for the application's JVM; repeatable
              --property=KEY=VALUE  a Spring property; repeatable
            """;

    public enum Workload {
        ONE,
        HAND_WRITTEN,
        HANGING,
        BACKLOG
    }

    private OutgoingSuite() {}

    public static void main(String[] arguments) throws IOException, InterruptedException {
        Options options = Options.checked(USAGE, arguments);
        Table table = new Table(List.of("EDA", "Hand-written"));
        boolean passed = true;
        for (Workload workload : options.choices("workloads", Workload.class)) {
            boolean peer = workload == Workload.HAND_WRITTEN;
            List<String> program = new ArrayList<>(List.of(
                    peer ? "dev.eda.benchmarks.handsent.HandWrittenSender" : "dev.eda.benchmarks.edasent.EdaSender",
                    "--workload=" + workload));
            program.addAll(List.of(arguments));
            if (workload == Workload.BACKLOG) {
                program.addAll(0, List.of("-Xms256m", "-Xmx256m"));
            }
            try (Servers servers = new Servers()) {
                servers.start(Server.POSTGRES);
                passed &= new ContenderJvm(
                                peer ? "Hand-written" : "EDA",
                                peer ? "outgoing-hand-written" : "outgoing-eda",
                                "outgoing-" + workload.name().toLowerCase(Locale.ROOT))
                        .run(options, program, servers.environment(), table);
            }
        }
        table.print("Outgoing webhooks: " + Table.platform());
        System.exit(passed ? 0 : 1);
    }
}
