package dev.eda.benchmarks.workload;

import static java.util.Objects.requireNonNull;

import dev.eda.benchmarks.report.Figure;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Stores events with one application, and times another as it drains them: from the first handled to the last. */
final class Backlogs {

    private static final String URL_VARIABLE = "BENCHMARK_BACKLOG";
    private static final int TRIAL = 2000;

    private final Contender contender;

    Backlogs(Contender contender) {
        this.contender = contender;
    }

    /** How many events the contender drains in about this time, going by a small trial, and at most the limit. */
    int sizeFor(Setup setup, Duration time, int limit) {
        if (limit <= TRIAL) {
            return limit;
        }
        double events = drainInThisJvm(setup, TRIAL) * time.toMillis() / 1000;
        return (int) Math.min(limit, Math.max(TRIAL, Math.round(events / 1000) * 1000));
    }

    double drainInThisJvm(Setup setup, int count) {
        try (Database database = stored(setup, count)) {
            double rate = drain(setup, database.url(), count);
            database.verifyWrites(setup.work(), count);
            return rate;
        }
    }

    /** The new JVM has this one's arguments, and then the extra ones. */
    double drainInNewJvm(int count, String... extra) throws IOException, InterruptedException {
        List<String> arguments =
                new ArrayList<>(ManagementFactory.getRuntimeMXBean().getInputArguments());
        arguments.addAll(List.of(extra));
        arguments.addAll(List.of("-cp", System.getProperty("java.class.path")));
        arguments.addAll(List.of(Worker.class.getName(), contender.getClass().getName(), "--drain=" + count));
        try (Database database = stored(Setup.PLAIN, count)) {
            List<Figure> figures = new ArrayList<>();
            if (!Jvm.run(arguments, Map.of(URL_VARIABLE, database.url()), figures::add, System.out::println)) {
                throw new IllegalStateException("The JVM that drained " + count + " events failed");
            }
            return figures.get(0).median();
        }
    }

    /** The new JVM's side of {@link #drainInNewJvm}. */
    void drainForParent(int count) {
        new Figure("drain", List.of(drain(Setup.PLAIN, requireNonNull(System.getenv(URL_VARIABLE)), count))).print();
    }

    private Database stored(Setup setup, int count) {
        Database database = new Database(Server.POSTGRES);
        Setup storing = setup.withRole(Setup.Role.STORE);
        try (Application application = new Application(contender, storing, database.url());
                Load load = new Load(application, storing)) {
            load.store(count);
        }
        return database;
    }

    private double drain(Setup setup, String url, int count) {
        try (Application application = new Application(contender, setup.withRole(Setup.Role.DRAIN), url)) {
            application.tally().awaitAll(count);
            return count * 1e9 / application.tally().nanosFromFirstToLast();
        }
    }
}
