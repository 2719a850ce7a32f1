package dev.eda.benchmarks.brokers;

import dev.eda.benchmarks.report.Options;
import dev.eda.benchmarks.report.Table;
import dev.eda.benchmarks.suite.ContenderJvm;
import dev.eda.benchmarks.suite.Servers;
import dev.eda.benchmarks.workload.BankWorkloads;
import dev.eda.benchmarks.workload.Server;
import dev.eda.testbed.BrokerServer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Runs aggregates and projectors beside Axon's, and then remote commands and queries on each provider. */
public final class CqrsSuite {

    private static final String USAGE = """
            Usage: eda-benchmarks/run cqrs [options]
              --workloads=LIST   of commands and rebuild, and for EDA alone load and remote (all)
              --contenders=LIST  of eda and axon (all)
              --brokers=LIST     for remote, besides the database: of kafka, rabbitmq, redis and nats (all)
              --warm-up=SECONDS  before the commands are timed (40)
              --round=SECONDS    the length of a round of commands (2)
              --rounds=N         timed rounds, of which the median is reported (3)
              --backlog=N        the events of a rebuild; the long stream has a tenth as many (1000000)
              --jvm=ARGUMENT     for the contenders' JVMs; repeatable
              --property=KEY=VALUE  a Spring property; repeatable
              --short            tiny defaults, to check that everything runs
            """;

    private enum Entrant {
        EDA,
        AXON
    }

    private CqrsSuite() {}

    public static void main(String[] arguments) throws IOException, InterruptedException {
        Options options = Options.checked(USAGE, arguments);
        List<Entrant> entrants = options.choices("contenders", Entrant.class);
        Table table = new Table(entrants.stream().map(CqrsSuite::title).toList());
        boolean passed = true;
        try (Servers servers = new Servers()) {
            servers.start(Server.POSTGRES);
            for (Entrant entrant : entrants) {
                String module = "cqrs-" + entrant.name().toLowerCase(Locale.ROOT);
                passed &= new ContenderJvm(title(entrant), module, module)
                        .run(
                                options,
                                program(entrant == Entrant.EDA ? "edacqrs.EdaBank" : "axoncqrs.AxonBank", arguments),
                                servers.environment(),
                                table);
            }
            if (entrants.contains(Entrant.EDA)
                    && options.choices("workloads", BankWorkloads.Kind.class).contains(BankWorkloads.Kind.REMOTE)) {
                passed &= remote("database", servers.environment(), options, arguments, table);
                for (Broker broker : options.choices("brokers", Broker.class)) {
                    try (BrokerServer server = BrokersSuite.start(broker)) {
                        passed &= remote(
                                broker.provider(),
                                BrokersSuite.environment(servers, server),
                                options,
                                arguments,
                                table);
                    }
                }
            }
        }
        table.print("Commands and projectors: " + Table.platform());
        System.exit(passed ? 0 : 1);
    }

    private static boolean remote(
            String provider, Map<String, String> environment, Options options, String[] arguments, Table table)
            throws IOException, InterruptedException {
        List<String> program = program("edacqrs.RemoteCalls", arguments);
        program.add("--provider=" + provider);
        return new ContenderJvm("EDA", "cqrs-eda", "cqrs-" + provider).run(options, program, environment, table);
    }

    private static String title(Entrant entrant) {
        return entrant == Entrant.EDA ? "EDA" : "Axon";
    }

    private static List<String> program(String main, String[] arguments) {
        return Stream.concat(Stream.of("dev.eda.benchmarks." + main), Stream.of(arguments))
                .collect(Collectors.toCollection(ArrayList::new));
    }
}
