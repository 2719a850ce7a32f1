package dev.eda.benchmarks.workload;

import static java.util.Objects.requireNonNull;

import dev.eda.benchmarks.report.Figure;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Stores events with one application, and times another as it drains them: from the first handled to the last. */
final class Backlogs {

    private static final String URL_VARIABLE = "BENCHMARK_BACKLOG";

    private final Contender contender;

    Backlogs(Contender contender) {
        this.contender = contender;
    }

    double drainInThisJvm(int count) {
        try (Database database = stored(count)) {
            return drain(database.url(), count);
        }
    }

    /** The new JVM has this one's arguments, and then the extra ones. */
    double drainInNewJvm(int count, String... extra) throws IOException, InterruptedException {
        List<String> arguments =
                new ArrayList<>(ManagementFactory.getRuntimeMXBean().getInputArguments());
        arguments.addAll(List.of(extra));
        arguments.addAll(List.of("-cp", System.getProperty("java.class.path")));
        arguments.addAll(List.of(Worker.class.getName(), contender.getClass().getName(), "--drain=" + count));
        try (Database database = stored(count)) {
            List<Figure> figures = new ArrayList<>();
            if (!Jvm.run(arguments, Map.of(URL_VARIABLE, database.url()), figures::add, System.out::println)) {
                throw new IllegalStateException("The JVM that drained " + count + " events failed");
            }
            return figures.get(0).median();
        }
    }

    /** The new JVM's side of {@link #drainInNewJvm}. */
    void drainForParent(int count) {
        new Figure("drain", List.of(drain(requireNonNull(System.getenv(URL_VARIABLE)), count))).print();
    }

    private Database stored(int count) {
        Database database = new Database(Server.POSTGRES);
        Setup setup = Setup.PLAIN.withRole(Setup.Role.STORE);
        try (Application application = new Application(contender, setup, database.url());
                Load load = new Load(application, setup)) {
            load.store(count);
        }
        return database;
    }

    private double drain(String url, int count) {
        try (Application application = new Application(contender, Setup.PLAIN.withRole(Setup.Role.DRAIN), url)) {
            application.tally().awaitAll(count);
            return count * 1e9 / application.tally().nanosFromFirstToLast();
        }
    }
}
