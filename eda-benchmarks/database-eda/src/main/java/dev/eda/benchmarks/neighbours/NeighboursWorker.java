package dev.eda.benchmarks.neighbours;

import dev.eda.EventEnvelope;
import dev.eda.EventPublisher;
import dev.eda.benchmarks.report.Figure;
import dev.eda.benchmarks.report.Options;
import dev.eda.benchmarks.workload.Application;
import dev.eda.benchmarks.workload.Database;
import dev.eda.benchmarks.workload.Jvm;
import dev.eda.benchmarks.workload.Progress;
import dev.eda.benchmarks.workload.Server;
import dev.eda.benchmarks.workload.Setup;
import dev.eda.benchmarks.workload.Worker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;

/** The main class of the application's JVM. */
public final class NeighboursWorker {

    private static final int PINGS_A_SECOND = 200;
    private static final int BATCH = 1_000;

    private final Duration warmUp;
    private final Duration round;
    private final int rounds;
    private final int largestBacklog;

    private NeighboursWorker(Options options) {
        boolean brief = options.flag("short");
        this.warmUp = options.seconds("warm-up", brief ? 0.5 : 16);
        this.round = options.seconds("round", brief ? 0.5 : 3);
        this.rounds = options.count("rounds", brief ? 1 : 3);
        this.largestBacklog = brief ? 2_000 : Integer.MAX_VALUE;
    }

    public static void main(String[] arguments) {
        Jvm.endWithParent();
        Options options = new Options(arguments);
        NeighboursWorker worker = new NeighboursWorker(options);
        List<Neighbour> neighbours = options.choices("neighbours", Neighbour.class);
        boolean passed = attempt("The warm-up", worker::warmUp);
        for (Neighbour neighbour : neighbours) {
            passed &= attempt(neighbour.title, () -> worker.latency(neighbour));
        }
        if (neighbours.contains(Neighbour.RATED)) {
            passed &= attempt("The rate", worker::rateOnTwoInstances);
        }
        System.exit(passed ? 0 : 1);
    }

    private static boolean attempt(String what, Runnable work) {
        return Worker.attempt(what, () -> {
            work.run();
            return true;
        });
    }

    /** These two take the paths of plain, transactional and parked events between them. */
    private void warmUp() {
        for (Neighbour neighbour : List.of(Neighbour.FAILING, Neighbour.NONE_TRANSACTIONAL)) {
            Listeners listeners = new Listeners(neighbour);
            try (Database database = new Database(Server.POSTGRES);
                    Application application = new Application(listeners, Setup.PLAIN, database.url())) {
                ping(application, listeners, warmUp.dividedBy(2), 4 * PINGS_A_SECOND);
            }
        }
    }

    private void latency(Neighbour neighbour) {
        Listeners listeners = new Listeners(neighbour);
        try (Database database = withBacklog(neighbour);
                Application application = new Application(listeners, Setup.PLAIN, database.url());
                listeners) {
            double first = ping(application, listeners, Duration.ofSeconds(1), 1)[0];
            if (neighbour == Neighbour.SLOW || neighbour == Neighbour.HOT_KEY) {
                new Figure(neighbour.title + ", the first event behind it, ms", List.of(first)).print();
            }
            if (neighbour != neighbour.control()) {
                await("the neighbour's first attempt", () -> Math.min(1, listeners.attempts.get()), 1);
            }
            ping(application, listeners, round.dividedBy(3), PINGS_A_SECOND);
            for (Figure figure : Figure.percentiles(
                    neighbour.title, rounds, () -> ping(application, listeners, round, PINGS_A_SECOND))) {
                String control = neighbour == neighbour.control()
                        ? ""
                        : figure.label().replace(neighbour.title, neighbour.control().title);
                new Figure(figure.label(), control, figure.samples()).print();
            }
        }
    }

    private void rateOnTwoInstances() {
        Listeners listeners = new Listeners(Neighbour.RATED);
        try (Database database = withBacklog(Neighbour.RATED);
                Application one = new Application(listeners, Setup.PLAIN, database.url());
                Application other = new Application(listeners, Setup.PLAIN, database.url())) {
            // The instances share out the partitions meanwhile.
            ping(one, listeners, round, 10);
            List<Double> rates = new ArrayList<>();
            for (int count = 0; count < rounds; count++) {
                long before = listeners.attempts.get();
                long start = System.nanoTime();
                ping(other, listeners, round, 10);
                rates.add((listeners.attempts.get() - before) * 1e9 / (System.nanoTime() - start));
            }
            new Figure("A rate of 20/s on two instances, attempts/s", rates).print();
        }
    }

    /** No listener runs while the backlog is stored, so the application under test meets all of it. */
    private Database withBacklog(Neighbour neighbour) {
        Database database = new Database(Server.POSTGRES);
        int size = Math.min(neighbour.backlog, largestBacklog);
        if (size == 0) {
            return database;
        }
        // One key's backlog shares the fast listener's destination, since it is its partition that it could hold up.
        String destination = neighbour == Neighbour.HOT_KEY ? "orders" : "chores";
        try (Application storing =
                new Application(new Listeners(neighbour), Setup.PLAIN.withRole(Setup.Role.STORE), database.url())) {
            for (int from = 0; from < size; from += BATCH) {
                publisherOf(storing)
                        .publishAll(IntStream.range(from, Math.min(size, from + BATCH))
                                .mapToObj(number -> EventEnvelope.builder(destination, Listeners.CHORE)
                                        .key("chore-" + number % neighbour.keys)
                                        .payload(Map.of("number", number))
                                        .build())
                                .toList());
            }
        }
        return database;
    }

    /** Commits events at an even pace, and returns the sorted milliseconds from each one's commit to its handler. */
    private static double[] ping(Application application, Listeners listeners, Duration time, int perSecond) {
        EventPublisher publisher = publisherOf(application);
        long count = Math.max(1, time.toMillis() * perSecond / 1_000);
        listeners.millis.clear();
        long start = System.nanoTime();
        for (int number = 0; number < count; number++) {
            LockSupport.parkNanos(start + TimeUnit.SECONDS.toNanos(number) / perSecond - System.nanoTime());
            publisher.publish(EventEnvelope.builder("orders", Listeners.PING)
                    .key("order-" + number)
                    .payload(Map.of(Listeners.SENT_AT, System.nanoTime()))
                    .build());
        }
        await("the fast listener's events", listeners.millis::size, count);
        return listeners.millis.stream()
                .mapToDouble(Double::doubleValue)
                .sorted()
                .toArray();
    }

    private static void await(String what, LongSupplier count, long expected) {
        Progress.await(what, count, expected, Duration.ofMillis(5), Duration.ofMinutes(1));
    }

    private static EventPublisher publisherOf(Application application) {
        return application.context().getBean(EventPublisher.class);
    }
}
