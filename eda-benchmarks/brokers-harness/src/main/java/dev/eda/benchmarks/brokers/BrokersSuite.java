package dev.eda.benchmarks.brokers;

import dev.eda.benchmarks.report.Options;
import dev.eda.benchmarks.report.Table;
import dev.eda.benchmarks.suite.ContenderJvm;
import dev.eda.benchmarks.suite.Servers;
import dev.eda.benchmarks.workload.Server;
import dev.eda.testbed.BrokerServer;
import dev.eda.testbed.KafkaServer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Starts one broker at a time, runs the contenders on it one after another, and prints a table for each broker. */
public final class BrokersSuite {

    private static final String USAGE = """
            Usage: eda-benchmarks/run brokers [options]
              --brokers=LIST     of kafka, rabbitmq, redis and nats (all)
              --workloads=LIST   of drain, drain-5ms, drain-100ms (on Kafka), publish and A, and for EDA alone
                                 publish-all, hot-key, latency, latency-outbox and large (all)
              --contenders=LIST  of eda, listener, cloud-stream, parallel-consumer, raw and modulith (all)
              --warm-up=SECONDS  for each workload; thrice that for drain, twice for A, and a third for EDA's own (9)
              --round=SECONDS    the timed part of a round, to which backlogs are sized; twice that for latency,
                                 and four times for drain-100ms (1.5)
              --rounds=N         timed rounds, of which the median is reported (3)
              --jvm=ARGUMENT     for the contenders' JVMs; repeatable. There is one for each broker and contender, so
                                 give JFR a folder: --jvm=-XX:StartFlightRecording=filename=FOLDER
              --property=KEY=VALUE  a Spring property, which overrides a contender's own; repeatable.
                                 parallel-consumer.buffer gives the records that this peer holds (100000)
              --short            tiny defaults, to check that everything runs
            """;

    /** The column with the rate that a blocking listener allows, if every thread always has an event. */
    private static final String WAITS = "What the waits allow";

    private final List<String> arguments;
    private final Options options;
    private final Schedule schedule;
    private final List<BrokerWorkload> workloads;
    private final List<BrokerEntrant> entrants;

    private BrokersSuite(String[] arguments) {
        this.arguments = List.of(arguments);
        this.options = Options.checked(USAGE, arguments);
        this.schedule = Schedule.of(options);
        this.workloads = options.choices("workloads", BrokerWorkload.class);
        this.entrants = options.choices("contenders", BrokerEntrant.class);
    }

    public static void main(String[] arguments) throws IOException, InterruptedException {
        System.exit(new BrokersSuite(arguments).run() ? 0 : 1);
    }

    private boolean run() throws IOException, InterruptedException {
        List<Broker> brokers = options.choices("brokers", Broker.class);
        boolean passed = true;
        try (Servers databases = new Servers()) {
            if (workloads.stream().anyMatch(BrokerWorkload::needsDatabase)) {
                databases.start(Server.POSTGRES);
            }
            for (Broker broker : brokers) {
                passed &= run(broker, databases);
            }
        }
        return passed;
    }

    private boolean run(Broker broker, Servers databases) throws IOException, InterruptedException {
        List<BrokerEntrant> present = entrants.stream()
                .filter(entrant -> !workloadsOf(entrant, broker).isEmpty())
                .toList();
        if (present.isEmpty()) {
            System.err.println("None of these contenders runs these workloads on " + broker.title);
            return true;
        }
        Table table = new Table(Stream.concat(present.stream().map(entrant -> entrant.title), Stream.of(WAITS))
                .toList());
        boolean passed = true;
        try (BrokerServer server = start(broker)) {
            Map<String, String> environment = environment(databases, server);
            for (BrokerEntrant entrant : present) {
                passed &= new ContenderJvm(entrant.title, entrant.module, broker.title + "-" + entrant)
                        .run(options, program(entrant, broker), environment, table);
            }
        }
        for (BrokerWorkload workload : workloadsOf(BrokerEntrant.EDA, broker)) {
            if (workload.blocks()) {
                double rate = Site.CONCURRENCY * 1000.0 / workload.work().toMillis();
                table.add(WAITS, workload.blockingDrain(List.of(rate)));
            }
        }
        table.print(broker.title + ": medians of " + schedule.rounds() + " round(s) of "
                + schedule.round().toMillis() + " ms; " + Table.platform());
        return passed;
    }

    /** Kafka's defaults for tests leave out the optimizing compiler. */
    static BrokerServer start(Broker broker) {
        return broker == Broker.KAFKA
                ? KafkaServer.start(List.of("-Xms1g", "-Xmx1g"))
                : BrokerServer.start(broker.provider());
    }

    /** Tells a contender's JVM where the servers are. */
    static Map<String, String> environment(Servers databases, BrokerServer... brokers) {
        Map<String, String> environment = new HashMap<>(databases.environment());
        for (BrokerServer broker : brokers) {
            broker.properties().forEach((property, value) -> environment.put(Broker.variable(property), value));
        }
        return environment;
    }

    private List<String> program(BrokerEntrant entrant, Broker broker) {
        List<String> program =
                new ArrayList<>(List.of(BrokerWorker.class.getName(), entrant.contenderClass, broker.name()));
        program.addAll(arguments);
        program.add("--workloads="
                + workloadsOf(entrant, broker).stream()
                        .map(BrokerWorkload::name)
                        .collect(Collectors.joining(",")));
        return program;
    }

    private List<BrokerWorkload> workloadsOf(BrokerEntrant entrant, Broker broker) {
        return workloads.stream()
                .filter(workload -> entrant.runs(broker, workload))
                .toList();
    }
}
