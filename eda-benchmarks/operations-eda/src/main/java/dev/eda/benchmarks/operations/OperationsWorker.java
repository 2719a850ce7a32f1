package dev.eda.benchmarks.operations;

import dev.eda.DeadLetterFilter;
import dev.eda.DeadLetters;
import dev.eda.EdaOperations;
import dev.eda.EventPublisher;
import dev.eda.benchmarks.report.Figure;
import dev.eda.benchmarks.report.Options;
import dev.eda.benchmarks.workload.Application;
import dev.eda.benchmarks.workload.Database;
import dev.eda.benchmarks.workload.Jvm;
import dev.eda.benchmarks.workload.Load;
import dev.eda.benchmarks.workload.Progress;
import dev.eda.benchmarks.workload.Server;
import dev.eda.benchmarks.workload.Setup;
import dev.eda.benchmarks.workload.Timing;
import dev.eda.benchmarks.workload.Worker;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.springframework.context.ApplicationContext;
import org.springframework.util.Assert;

/** The main class of the application's JVM. */
public final class OperationsWorker {

    private static final String WITHOUT = "A without metrics, events/s";
    private static final String WITH = "A with metrics, events/s";

    /** What the console's pages ask for. A search for what isn't there is the slowest. */
    private static final List<String> PATHS = List.of(
            "",
            "/health",
            "/metrics/eda.lag",
            "/eda",
            "/eda/dead-letters",
            "/eda/dead-letters/causes",
            "/eda/dead-letters?exception=java.lang.Error",
            "/eda/dead-letters?key=none",
            "/eda/dead-letters/causes?type=mail.due",
            "/eda/parked",
            "/eda/delayed",
            "/eda/events?id=none",
            "/eda/events?key=none",
            "/eda/events?type=order.placed",
            "/eda/events?correlation=none",
            "/eda/flow",
            "/eda/catalog",
            "/eda/asyncapi",
            "/eda/webhooks",
            "/eda/console");

    private final Timing timing;

    private OperationsWorker(Timing timing) {
        this.timing = timing;
    }

    public static void main(String[] arguments) {
        Jvm.endWithParent();
        OperationsWorker worker = new OperationsWorker(Timing.of(new Options(arguments)));
        boolean passed = Worker.attempt("The run", () -> {
            worker.costOfMetrics();
            worker.muchData();
            return true;
        });
        System.exit(passed ? 0 : 1);
    }

    private void costOfMetrics() {
        try (Database one = new Database(Server.POSTGRES);
                Database other = new Database(Server.POSTGRES);
                Application plain = new Application(new Operated(false), Setup.PLAIN, one.url());
                Application watched = new Application(new Operated(true), Setup.PLAIN, other.url());
                Load onPlain = new Load(plain, Setup.PLAIN);
                Load onWatched = new Load(watched, Setup.PLAIN)) {
            Load.compare(timing, WITHOUT, onPlain, WITH, onWatched);
        }
    }

    private void muchData() throws IOException, InterruptedException {
        try (Database database = new Database(Server.POSTGRES);
                Application application = new Application(new Operated(true), Setup.PLAIN, database.url());
                Load load = new Load(application, Setup.PLAIN.batched())) {
            load.storeInKeyOrder(timing.backlog());
            application.tally().awaitAll(load.published());
            ApplicationContext context = application.context();
            int dead = timing.backlog() / 10;
            for (int from = 0; from < dead; from += 100) {
                context.getBean(EventPublisher.class)
                        .publishAll(IntStream.range(from, Math.min(dead, from + 100))
                                .mapToObj(Operated.MailDue::new)
                                .toList());
            }
            DeadLetters letters = context.getBean(DeadLetters.class);
            Progress.await(
                    "dead letters",
                    () -> letters.count(DeadLetterFilter.all()),
                    dead,
                    Duration.ofMillis(500),
                    Duration.ofMinutes(1));
            HttpClient client = HttpClient.newHttpClient();
            for (String path : PATHS) {
                time(
                        client,
                        URI.create("http://127.0.0.1:"
                                + context.getEnvironment().getProperty("local.server.port") + "/actuator" + path));
            }
            replay(context);
        }
    }

    private void time(HttpClient client, URI address) throws IOException, InterruptedException {
        List<Double> millis = new ArrayList<>();
        for (int call = 0; call <= timing.rounds(); call++) {
            long start = System.nanoTime();
            int status = client.send(HttpRequest.newBuilder(address).build(), HttpResponse.BodyHandlers.discarding())
                    .statusCode();
            millis.add((System.nanoTime() - start) / 1e6);
            Assert.state(status == 200, () -> address + " answered " + status);
        }
        new Figure(
                        address.toString().replaceFirst(".*/actuator", "GET /actuator") + ", ms",
                        millis.subList(1, millis.size()))
                .print();
    }

    /** One sample, from the call until the listener has handled the last. */
    private static void replay(ApplicationContext context) {
        DeadLetterFilter filter = DeadLetterFilter.all().listener("mailer").exception(IllegalStateException.class);
        long count = context.getBean(DeadLetters.class).count(filter);
        Operated.Mailer mailer = context.getBean(Operated.Mailer.class);
        mailer.mended = true;
        long start = System.nanoTime();
        context.getBean(EdaOperations.class).replay(filter);
        Progress.await("replayed events", mailer.sent::get, count, Duration.ofMillis(10), Duration.ofMinutes(1));
        new Figure(
                        "Replaying " + count + " dead letters, events/s",
                        WITH,
                        List.of(count * 1e9 / (System.nanoTime() - start)))
                .print();
    }
}
