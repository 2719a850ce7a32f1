package dev.eda.benchmarks.workload;

import dev.eda.benchmarks.report.Figure;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** Runs each workload on an application and a database of its own, and prints its figures. */
final class Measurements {

    private interface Measurement {
        void take(Load load, Database database) throws Exception;
    }

    private interface Sample {
        double take() throws Exception;
    }

    /** For E, which follows the heaviest writing. */
    private static final int SETTLING_ROUNDS = 3;

    /** The part of a round for which the JIT may be at work, if the contender is to count as warm. */
    private static final double QUIET_JIT = 0.25;

    private static final Set<Workload> FOOTPRINTS =
            Set.of(Workload.A, Workload.C, Workload.A_TRANSACTIONAL, Workload.C_TRANSACTIONAL);

    private final Contender contender;
    private final Timing timing;
    private final Backlogs backlogs;

    Measurements(Contender contender, Timing timing) {
        this.contender = contender;
        this.timing = timing;
        this.backlogs = new Backlogs(contender);
    }

    /** Shares the time among the workloads' setups. Its databases are dropped, so measuring starts from empty tables. */
    void warmUp(List<Workload> workloads, Duration time) throws Exception {
        Map<Setup, Workload> bySetup = new LinkedHashMap<>();
        workloads.forEach(workload -> bySetup.putIfAbsent(workload.setup(), workload));
        Duration share = time.dividedBy(bySetup.size());
        for (Workload workload : bySetup.values()) {
            on(workload, (load, database) -> load.keepBusy(share, share.dividedBy(4)));
        }
    }

    void measure(Workload workload) throws Exception {
        switch (workload) {
            case A -> throughput(workload, "A: one event a transaction");
            case B -> throughput(workload, "B: three listeners");
            case C -> throughput(workload, "C: 100 events a transaction");
            case D -> drains(workload, "D: draining in a new JVM");
            case D_WARM -> drains(workload, "D in a warm JVM");
            case E -> on(workload, (load, database) -> latency(load));
            case A_TRANSACTIONAL -> throughput(workload, "A, the listener inserts a row");
            case C_TRANSACTIONAL -> throughput(workload, "C, the listener inserts a row");
            case D_TRANSACTIONAL -> drains(workload, "D in a warm JVM, the listener inserts a row");
            case A_SNAPSHOT -> on(workload, this::oldSnapshot);
            case A_PARKED -> on(workload, this::parked);
            case A_20KB -> throughput(workload, "A with 20 kB payloads");
            case BACKLOG -> largeBacklog();
            case A_JPA -> throughput(workload, "A with JPA");
            case C_JPA -> throughput(workload, "C with JPA");
            case A_JPA_UPDATE -> throughput(workload, "A with JPA, the listener updates an entity");
            case A_MARIADB -> throughput(workload, "A on MariaDB");
            case C_MARIADB -> throughput(workload, "C on MariaDB");
            case IDLE -> on(workload, this::idle);
            case SOAK -> Soak.run(contender, timing);
        }
    }

    private void throughput(Workload workload, String label) throws Exception {
        on(workload, (load, database) -> throughput(workload, label, load, database));
    }

    private void throughput(Workload workload, String label, Load load, Database database) throws Exception {
        if (FOOTPRINTS.contains(workload)) {
            Footprint footprint = new Footprint(load, database);
            prepare(load);
            print(label + ", events/s", "", () -> footprint.round(timing.round()));
            footprint.print(label);
        } else {
            rounds(load, label + ", events/s", "");
        }
        database.verifyWrites(workload.setup().work(), load.published());
    }

    private void drains(Workload workload, String label) throws Exception {
        Setup setup = workload.setup();
        int count = timing.storedByTime()
                ? backlogs.sizeFor(setup, timing.round().multipliedBy(2), timing.stored())
                : timing.stored();
        print(
                label + ", events/s",
                "",
                () -> workload == Workload.D ? backlogs.drainInNewJvm(count) : backlogs.drainInThisJvm(setup, count));
        new Figure(label + ", events in the backlog", List.of((double) count)).print();
    }

    /**
     * The untimed rounds fill the pool, prepare the statements, and find how long to publish for. They go on while the
     * JIT is busy, for at most the length of the warm-up, since it takes much of a small machine for a long time.
     */
    private void prepare(Load load) {
        CompilationMXBean jit = ManagementFactory.getCompilationMXBean();
        long end = System.nanoTime() + timing.warmUp().toNanos();
        long compiled;
        do {
            compiled = jit.getTotalCompilationTime();
            load.keepBusy(timing.round(), timing.round().dividedBy(2));
        } while (jit.getTotalCompilationTime() - compiled
                        > QUIET_JIT * (double) timing.round().toMillis()
                && System.nanoTime() < end);
    }

    private void rounds(Load load, String label, String beside) throws Exception {
        prepare(load);
        print(label, beside, () -> load.round(timing.round()));
    }

    private void latency(Load load) {
        load.latenciesFromCommit(timing.round().multipliedBy(SETTLING_ROUNDS));
        Figure.percentiles("E: commit to handler", timing.rounds(), () -> load.latenciesFromCommit(timing.round()))
                .forEach(Figure::print);
    }

    private void oldSnapshot(Load load, Database database) throws Exception {
        String control = "Control: A before the snapshot, events/s";
        rounds(load, control, "");
        try (Connection snapshot = database.holdSnapshot()) {
            load.keepBusy(timing.hold(), timing.round());
            rounds(load, "A under a snapshot " + timing.hold().toSeconds() + " s old, events/s", control);
        }
    }

    private void parked(Load load, Database database) throws Exception {
        String control = "Control: A with none parked, events/s";
        rounds(load, control, "");
        int count = timing.backlog() / 10;
        load.publishFailing(count);
        Progress.await(
                "parked events",
                () -> database.count("select count(*) from eda_parked"),
                count,
                Duration.ofMillis(500),
                Duration.ofMinutes(1));
        rounds(load, String.format(Locale.ROOT, "A with %,d parked, events/s", count), control);
    }

    /** One sample each, since the large one takes long. */
    private void largeBacklog() throws Exception {
        String control = "";
        for (int count : List.of(timing.backlog() / 10, timing.backlog())) {
            String label = String.format(
                    Locale.ROOT,
                    "%s %,d in a 128 MB heap, events/s",
                    control.isEmpty() ? "Control: draining" : "Draining",
                    count);
            double rate = backlogs.drainInNewJvm(count, "-Xms128m", "-Xmx128m", "-XX:+ExitOnOutOfMemoryError");
            new Figure(label, control, List.of(rate)).print();
            control = label;
        }
    }

    /** One long sample, so that it includes the rarer chores. It follows some traffic, and a pause to back off in. */
    private void idle(Load load, Database database) {
        load.latenciesFromCommit(Duration.ofMillis(100));
        Progress.sleepUntil(System.nanoTime() + timing.round().multipliedBy(2).toNanos());
        long before = database.statements();
        long start = System.nanoTime();
        Progress.sleepUntil(
                start + timing.round().multipliedBy(2L * timing.rounds()).toNanos());
        double rate = (database.statements() - before) * 1e9 / (System.nanoTime() - start);
        new Figure("Idle, statements/s", List.of(rate)).print();
    }

    private void print(String label, String beside, Sample sample) throws Exception {
        List<Double> samples = new ArrayList<>();
        for (int i = 0; i < timing.rounds(); i++) {
            samples.add(sample.take());
        }
        new Figure(label, beside, samples).print();
    }

    private void on(Workload workload, Measurement measurement) throws Exception {
        try (Database database = new Database(workload.server());
                Application application = new Application(contender, workload.setup(), database.url());
                Load load = new Load(application, workload.setup())) {
            measurement.take(load, database);
        }
    }
}
