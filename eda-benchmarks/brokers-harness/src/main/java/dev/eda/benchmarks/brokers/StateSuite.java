package dev.eda.benchmarks.brokers;

import dev.eda.benchmarks.report.Options;
import dev.eda.benchmarks.report.Table;
import dev.eda.benchmarks.suite.ContenderJvm;
import dev.eda.benchmarks.suite.Servers;
import dev.eda.benchmarks.workload.Server;
import dev.eda.testbed.BrokerServer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Runs views, repositories and message stores in one JVM, where EDA and Kafka Streams take turns. */
public final class StateSuite {

    private static final String USAGE = """
            Usage: eda-benchmarks/run state [options]
              --workloads=LIST   of kafka, database, find and stores (all)
              --backlog=N        the events of a view, over a tenth as many entities, and a large store's entries (1000000)
              --rounds=N         timed rounds after one that isn't, of which the median is reported (3)
              --jvm=ARGUMENT     for the application's JVM; repeatable
              --property=KEY=VALUE  a Spring property; repeatable
              --short            tiny defaults, to check that everything runs
            """;

    private StateSuite() {}

    public static void main(String[] arguments) throws IOException, InterruptedException {
        Options options = Options.checked(USAGE, arguments);
        // The stores on the heap need more than the usual. Touching it first keeps page faults out of the timings.
        List<String> program = new ArrayList<>(
                List.of("-Xms4g", "-Xmx4g", "-XX:+AlwaysPreTouch", "dev.eda.benchmarks.state.StateWorker"));
        program.addAll(List.of(arguments));
        Table table = new Table(List.of("Figure"));
        boolean passed;
        try (Servers servers = new Servers();
                BrokerServer kafka = BrokersSuite.start(Broker.KAFKA);
                BrokerServer redis = BrokersSuite.start(Broker.REDIS)) {
            servers.start(Server.POSTGRES);
            passed = new ContenderJvm("Figure", "state", "state")
                    .run(options, program, BrokersSuite.environment(servers, kafka, redis), table);
        }
        table.print("State: " + Table.platform());
        System.exit(passed ? 0 : 1);
    }
}
