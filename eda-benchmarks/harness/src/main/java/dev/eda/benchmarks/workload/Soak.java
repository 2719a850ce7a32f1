package dev.eda.benchmarks.workload;

import dev.eda.benchmarks.report.Figure;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.springframework.context.support.GenericApplicationContext;

/** Workload A for a long time, while EDA prunes its log. A snapshot is held for the middle third. */
final class Soak {

    private record Step(double rate, double megabytes) {}

    /** A rate is the median of this many steps. */
    private static final int SAMPLES = 3;

    /** This only sizes the tally, and is far more than a database commits. */
    private static final int MAX_EVENTS_PER_SECOND = 200_000;

    private static final String START = "Soak: at the start, events/s";
    private static final String SIZE_BEFORE = "Soak: EDA's tables before the snapshot, MB";

    private final Load load;
    private final Database database;
    private final Timing timing;
    private final long startedAt = System.nanoTime();

    private Soak(Load load, Database database, Timing timing) {
        this.load = load;
        this.database = database;
        this.timing = timing;
    }

    static void run(Contender eda, Timing timing) throws SQLException {
        Setup setup = Workload.SOAK.setup();
        Tally tally = new Tally(1, (timing.soak().toSeconds() + 60) * MAX_EVENTS_PER_SECOND);
        try (Database database = new Database(Server.POSTGRES);
                Application application = new Application(withShortRetention(eda), setup, database.url(), tally);
                Load load = new Load(application, setup)) {
            new Soak(load, database, timing).measure();
        }
    }

    private void measure() throws SQLException {
        List<Step> before = third("before the snapshot");
        new Figure(START, rates(before.stream().limit(SAMPLES))).print();
        new Figure(SIZE_BEFORE, lastSize(before)).print();
        try (Connection snapshot = database.holdSnapshot()) {
            measureThird("under the snapshot");
        }
        measureThird("after the snapshot");
    }

    /** Runs a third, and prints how it ended and its slowest step. */
    private void measureThird(String phase) {
        List<Step> steps = third(phase);
        List<Double> last = rates(steps.stream().skip(Math.max(0, steps.size() - SAMPLES)));
        double slowest = Collections.min(rates(steps.stream()));
        new Figure("Soak: the last minutes " + phase + ", events/s", START, last).print();
        new Figure("Soak: the slowest minute " + phase + ", events/s", START, List.of(slowest)).print();
        new Figure("Soak: EDA's tables in the last minute " + phase + ", MB", SIZE_BEFORE, lastSize(steps)).print();
    }

    /** Runs for a third of the time, in steps of about a minute. */
    private List<Step> third(String phase) {
        Duration third = timing.soak().dividedBy(3);
        long count = Math.max(1, third.toMinutes());
        List<Step> steps = new ArrayList<>();
        while (steps.size() < count) {
            steps.add(step(phase, third.dividedBy(count)));
        }
        return steps;
    }

    private Step step(String phase, Duration length) {
        long before = load.published();
        long start = System.nanoTime();
        load.keepBusy(length, timing.round());
        long end = System.nanoTime();
        Step step = new Step((load.published() - before) * 1e9 / (end - start), database.diskBytes() / 1e6);
        System.out.printf(
                Locale.ROOT,
                "%sMinute %.1f, %s: %,.0f events/s, %,.0f MB%n",
                Jvm.PROGRESS,
                (end - startedAt) / 60e9,
                phase,
                step.rate(),
                step.megabytes());
        System.out.println("Bytes by table: " + database.tableBytes());
        return step;
    }

    private static List<Double> rates(Stream<Step> steps) {
        return steps.map(Step::rate).toList();
    }

    private static List<Double> lastSize(List<Step> steps) {
        return List.of(steps.get(steps.size() - 1).megabytes());
    }

    private static Contender withShortRetention(Contender eda) {
        return new Contender() {
            @Override
            public Map<String, Object> properties(Setup setup) {
                Map<String, Object> properties = new HashMap<>(eda.properties(setup));
                properties.put("eda.destinations.events.retention", "1m");
                return properties;
            }

            @Override
            public void register(GenericApplicationContext context, Setup setup, Tally tally) {
                eda.register(context, setup, tally);
            }
        };
    }
}
