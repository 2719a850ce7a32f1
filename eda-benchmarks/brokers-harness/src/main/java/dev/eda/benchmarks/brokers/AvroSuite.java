package dev.eda.benchmarks.brokers;

import dev.eda.benchmarks.report.Options;
import dev.eda.benchmarks.report.Table;
import dev.eda.benchmarks.suite.ContenderJvm;
import dev.eda.benchmarks.suite.Servers;
import dev.eda.testbed.BrokerServer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** The drain workload on Kafka, with Avro in Confluent's framing. */
public final class AvroSuite {

    private static final String USAGE = """
            Usage: eda-benchmarks/run avro [options]
              --contenders=LIST  of eda, eda-record and listener (all)
              --warm-up=SECONDS  a third of the warm-up (9)
              --round=SECONDS    the timed part of a round, to which backlogs are sized (1.5)
              --rounds=N         timed rounds, of which the median is reported (3)
              --jvm=ARGUMENT     for the contenders' JVMs; repeatable
              --property=KEY=VALUE  a Spring property; repeatable
              --short            tiny defaults, to check that everything runs
            """;

    private enum Entrant {
        EDA("EDA, generated class", "EdaContender"),
        EDA_RECORD("EDA, record", "EdaContender"),
        LISTENER("@KafkaListener", "ListenerContender");

        final String title;
        final String contender;

        Entrant(String title, String contender) {
            this.title = title;
            this.contender = "dev.eda.benchmarks.avro." + contender;
        }
    }

    private AvroSuite() {}

    public static void main(String[] arguments) throws IOException, InterruptedException {
        Options options = Options.checked(USAGE, arguments);
        List<Entrant> entrants = options.choices("contenders", Entrant.class);
        Table table = new Table(entrants.stream().map(entrant -> entrant.title).toList());
        boolean passed = true;
        try (Servers none = new Servers();
                BrokerServer kafka = BrokersSuite.start(Broker.KAFKA)) {
            for (Entrant entrant : entrants) {
                List<String> program = new ArrayList<>(List.of(
                        "-Dorg.apache.avro.SERIALIZABLE_PACKAGES=dev.eda.benchmarks.avro.generated",
                        "-Dbenchmark.record=" + (entrant == Entrant.EDA_RECORD),
                        BrokerWorker.class.getName(),
                        entrant.contender,
                        Broker.KAFKA.name(),
                        "--workloads=drain"));
                program.addAll(List.of(arguments));
                passed &= new ContenderJvm(entrant.title, "avro", "avro-" + entrant)
                        .run(options, program, BrokersSuite.environment(none, kafka), table);
            }
        }
        table.print("Avro on Kafka: " + Table.platform());
        System.exit(passed ? 0 : 1);
    }
}
