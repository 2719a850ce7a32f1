package dev.eda.benchmarks.webhooks;

import static java.util.Objects.requireNonNull;

import dev.eda.benchmarks.report.Figure;
import dev.eda.benchmarks.report.Options;
import dev.eda.benchmarks.report.Table;
import dev.eda.benchmarks.suite.Servers;
import dev.eda.benchmarks.workload.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** Runs each contender under each workload, in a fresh JVM and on a fresh PostgreSQL, and prints them side by side. */
public final class WebhooksSuite {

    private static final String USAGE = """
            Usage: eda-benchmarks/run webhooks [options]
              --workloads=LIST   of postgres, receipts, memory, body-30kB, body-5MB, refusals and crowd (all)
              --contenders=LIST  of eda, hand-written and empty (all)
              --warm-up=N        seconds of load for postgres, receipts and memory; the others get a third (30)
              --round=N          seconds of load in a round; three times that for 5 MB bodies (3)
              --rounds=N         timed rounds, of which the median is reported (3)
              --receipts=N       the old receipts of that workload (1000000)
              --jvm=ARGUMENT     for the servers' JVMs; repeatable. There are several, so give JFR a folder:
                                 --jvm=-XX:StartFlightRecording=filename=FOLDER
              --property=KEY=VALUE  a Spring property; repeatable
              --short            tiny defaults, to check that everything runs
            """;

    private final Path home = Path.of(System.getProperty("benchmarks.home"));
    private final Table table = new Table(
            Arrays.stream(Receiver.values()).map(receiver -> receiver.title).toList());
    private final Options options;
    private final Duration warmUp;
    private final int seconds;
    private final int rounds;
    private final int receipts;

    private WebhooksSuite(Options options) {
        boolean brief = options.flag("short");
        this.options = options;
        this.warmUp = Duration.ofSeconds(options.count("warm-up", brief ? 1 : 30));
        this.seconds = options.count("round", brief ? 2 : 3);
        this.rounds = options.count("rounds", brief ? 1 : 3);
        this.receipts = options.count("receipts", brief ? 10_000 : 1_000_000);
    }

    public static void main(String[] arguments) throws IOException, InterruptedException {
        WebhooksSuite suite = new WebhooksSuite(Options.checked(USAGE, arguments));
        if (!Wrk.isInstalled()) {
            System.err.println("This suite needs the program wrk on the PATH. On Debian: apt-get install wrk");
            System.exit(2);
        }
        System.exit(suite.run() ? 0 : 1);
    }

    private boolean run() throws IOException, InterruptedException {
        Path folder = Files.createDirectories(home.resolve("target/webhooks"));
        boolean passed = true;
        for (Traffic traffic : options.choices("workloads", Traffic.class)) {
            for (Receiver receiver : options.choices("contenders", Receiver.class)) {
                passed &= !receiver.runs(traffic) || run(receiver, traffic, folder);
            }
        }
        table.print("Webhooks: medians of " + rounds + " round(s) of " + seconds + " s, tripled for 5 MB; "
                + Table.platform());
        return passed;
    }

    private boolean run(Receiver receiver, Traffic traffic, Path folder) throws InterruptedException {
        Path log = folder.resolve((traffic + "-" + receiver + ".log").toLowerCase(Locale.ROOT));
        System.err.println(receiver.title + " is running, and logs to " + log);
        try (Servers servers = new Servers()) {
            if (traffic != Traffic.MEMORY) {
                servers.start(Server.POSTGRES);
            }
            String database = servers.environment().get(Server.POSTGRES.urlVariable());
            try (ReceiverJvm server = new ReceiverJvm(receiver, home, jvmArguments(traffic), database, log)) {
                server.awaitStart();
                if (traffic == Traffic.RECEIPTS) {
                    storeReceipts(requireNonNull(database));
                }
                measure(receiver, traffic, server, folder);
            }
            return true;
        } catch (IllegalStateException | IOException e) {
            System.err.println(receiver.title + " FAILED: " + e + ". See " + log);
            return false;
        }
    }

    private List<String> jvmArguments(Traffic traffic) {
        List<String> arguments = new ArrayList<>(List.of("-Xms" + traffic.heap(), "-Xmx" + traffic.heap()));
        if (traffic.isLarge()) {
            arguments.add("-Deda.webhooks.max-body-bytes=6MB");
        }
        arguments.addAll(options.jvmArguments());
        return arguments;
    }

    /** Their digests are spread as real ones are, and none expires during the run. */
    private void storeReceipts(String database) {
        JdbcTemplate jdbc = new JdbcTemplate(new DriverManagerDataSource(database));
        jdbc.update(
                "insert into eda_webhook_receipt (digest, pending, expires_at)"
                        + " select translate(left(encode(sha256(int4send(n)), 'base64'), 22), '+/', '-_'), false, ? + n"
                        + " from generate_series(1, ?) n",
                Instant.now().plus(Duration.ofDays(1)).toEpochMilli(),
                receipts);
        jdbc.execute("vacuum analyze eda_webhook_receipt");
        jdbc.execute("checkpoint");
    }

    private void measure(Receiver receiver, Traffic traffic, ReceiverJvm server, Path folder)
            throws IOException, InterruptedException {
        boolean listens = receiver != Receiver.EMPTY && traffic != Traffic.REFUSALS;
        Rounds load = new Rounds(server, traffic, listens, folder);
        // A large body can take seconds, and those under way at the end of a round are not counted.
        int length = traffic.isLarge() ? 3 * seconds : seconds;
        load.warmUp(traffic.isCompared() ? warmUp : warmUp.plusSeconds(2).dividedBy(3), length);
        List<Rounds.Round> results = new ArrayList<>();
        while (results.size() < rounds) {
            results.add(load.measure(length));
        }

        Map<String, Function<Rounds.Round, Double>> figures = new LinkedHashMap<>();
        figures.put(": requests/s", Rounds.Round::requests);
        figures.put(": p99, ms", Rounds.Round::p99Millis);
        if (listens) {
            figures.put(": handled/s", Rounds.Round::handled);
        }
        if (traffic == Traffic.CROWD) {
            figures.put(": turned away", Rounds.Round::turnedAway);
        }
        figures.forEach((unit, value) -> {
            Figure figure = new Figure(
                    traffic.title + unit,
                    traffic == Traffic.RECEIPTS ? Traffic.POSTGRES.title + unit : "",
                    results.stream().map(value).toList());
            table.add(receiver.title, figure);
            System.err.println("  " + figure.label() + ": "
                    + figure.samples().stream()
                            .map(sample -> String.format(Locale.ROOT, "%.2f", sample))
                            .toList());
        });
    }
}
