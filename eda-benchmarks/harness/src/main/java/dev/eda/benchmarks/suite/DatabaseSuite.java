package dev.eda.benchmarks.suite;

import dev.eda.benchmarks.report.Options;
import dev.eda.benchmarks.report.Table;
import dev.eda.benchmarks.workload.Timing;
import dev.eda.benchmarks.workload.Worker;
import dev.eda.benchmarks.workload.Workload;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Runs the contenders one after another, each in a JVM of its own, and prints them side by side. */
public final class DatabaseSuite {

    private static final String USAGE = """
            Usage: eda-benchmarks/run database [options]
              --workloads=LIST   with a listener that counts: A, B, C, D, D-warm, E, A-20kB, A-jpa, C-jpa, A-mariadb,
                                 C-mariadb and idle; with one that writes: A-transactional, C-transactional,
                                 D-transactional and A-jpa-update (all of these); and only when named, for EDA alone:
                                 A-snapshot, A-parked, backlog and soak
              --contenders=LIST  of eda, axon, modulith and namastack; for A and C, ceiling and eda-encrypting; and where the listener writes,
                                 eda-share-commit and axon-default, which has batches of one (all)
              --warm-up=SECONDS  once for each JVM, a third of it again for JPA and for MariaDB, and up to as much
                                 before each workload while the JIT is busy (40)
              --round=SECONDS    the length of a round, with the draining of its backlog (1.5)
              --rounds=N         timed rounds, of which the median is reported (3)
              --hold=SECONDS     how long A-snapshot holds its snapshot under load before measuring (120)
              --soak=MINUTES     how long the workload soak runs A, with a retention of a minute and a snapshot held for
                                 the middle third (30)
              --stored=N         the events that D, D-warm and D-transactional drain (20000, or as many as a slower
                                 contender drains in two rounds)
              --backlog=N        the large backlog; the small one and the parked events are a tenth of it (1000000)
              --jvm=ARGUMENT     for the contenders' JVMs; repeatable. D and backlog start several, so give JFR a
                                 folder: --jvm=-XX:StartFlightRecording=filename=FOLDER
              --property=KEY=VALUE  a Spring property; repeatable. axon.segments gives the threads of tuned Axon's
                                 listener that writes (4)
              --short            tiny defaults, to check that everything runs
            A, C, A-transactional and C-transactional also give the bytes in the WAL and on disk for each event.
            """;

    private final Table table = new Table(
            Arrays.stream(Entrant.values()).map(entrant -> entrant.title).toList(),
            List.of(Entrant.EDA.title, Entrant.EDA_SHARE_COMMIT.title, Entrant.EDA_ENCRYPTING.title));
    private final List<String> arguments;
    private final Options options;

    private DatabaseSuite(String[] arguments) {
        this.arguments = List.of(arguments);
        this.options = Options.checked(USAGE, arguments);
    }

    public static void main(String[] arguments) throws IOException, InterruptedException {
        System.exit(new DatabaseSuite(arguments).run() ? 0 : 1);
    }

    private boolean run() throws IOException, InterruptedException {
        Timing timing = Timing.ofDatabaseSuite(options);
        List<Entrant> entrants = options.choices("contenders", Entrant.class);
        List<Workload> workloads = workloads();
        boolean passed = true;
        try (Servers servers = new Servers()) {
            workloads.stream().map(Workload::server).distinct().forEach(servers::start);
            for (Entrant entrant : entrants) {
                List<Workload> own = workloads.stream().filter(entrant::runs).toList();
                passed &= own.isEmpty() || run(entrant, own, servers);
            }
        }
        table.print("Database: medians of " + timing.rounds() + " round(s) of "
                + timing.round().toMillis() + " ms; " + Table.platform());
        return passed;
    }

    private List<Workload> workloads() {
        boolean named = !options.text("workloads", "").isEmpty();
        return options.choices("workloads", Workload.class).stream()
                .filter(workload -> named || workload.runsByDefault())
                .toList();
    }

    private boolean run(Entrant entrant, List<Workload> workloads, Servers servers)
            throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of(Worker.class.getName(), entrant.contenderClass));
        command.addAll(arguments);
        command.add("--workloads=" + workloads.stream().map(Workload::name).collect(Collectors.joining(",")));
        Map<String, String> environment = new HashMap<>(servers.environment());
        environment.put("AXONIQ_UPDATE_CHECKER_DISABLED", "true");
        return new ContenderJvm(entrant.title, entrant.module, entrant.name())
                .run(options, command, environment, table);
    }
}
