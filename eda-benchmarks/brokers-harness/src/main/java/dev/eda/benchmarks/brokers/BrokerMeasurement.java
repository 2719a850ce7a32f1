package dev.eda.benchmarks.brokers;

import dev.eda.benchmarks.report.Figure;
import dev.eda.benchmarks.workload.Application;
import dev.eda.benchmarks.workload.Contender;
import dev.eda.benchmarks.workload.Database;
import dev.eda.benchmarks.workload.Load;
import dev.eda.benchmarks.workload.Server;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** One workload of one contender: its warm-up, and its timed rounds. */
final class BrokerMeasurement {

    private record Rates(double stored, double drained) {}

    /** Storing may take this many rounds' time. Where it is slower still, the drain is shortened instead. */
    private static final int STORING_ROUNDS = 3;

    private final Contender contender;
    private final BrokerWorkload workload;
    private final Schedule schedule;
    private final Duration warmUp;
    private final RoundSize size;

    BrokerMeasurement(Contender contender, BrokerWorkload workload, Schedule schedule) {
        this.contender = contender;
        this.workload = workload;
        this.schedule = schedule;
        this.warmUp = workload.warmUp(schedule.warmUp());
        this.size = new RoundSize(workload.round(schedule.round()), workload.setup());
    }

    List<Figure> take() {
        return switch (workload) {
            case DRAIN -> List.of(drained("Drain, empty listener", storeAndDrain()));
            case DRAIN_5MS, DRAIN_100MS ->
                List.of(workload.blockingDrain(
                        storeAndDrain().stream().map(Rates::drained).toList()));
            case PUBLISH -> publish("Publish, 8 threads, each confirmed");
            case A -> live(this::throughput);
            case PUBLISH_ALL -> publish("publishAll of 100, 8 threads");
            case HOT_KEY -> both("One hot key, publishAll of 100", "One hot key, drain");
            case LATENCY -> live(load -> latency(load, "Publish to handler"));
            case LATENCY_OUTBOX -> live(load -> latency(load, "Publish to handler through the outbox"));
            case LARGE -> both("100 kB events, publish", "100 kB events, drain");
        };
    }

    private List<Figure> publish(String label) {
        try (Backlog backlog = new Backlog(contender, workload.setup(), Duration.ZERO)) {
            List<Double> rates = sizedRounds(() -> {
                double rate = backlog.store(size.events());
                size.adapt(rate);
                return rate;
            });
            // Untimed: it shows that what was confirmed is there.
            backlog.drain();
            return List.of(rate(label, rates.stream()));
        }
    }

    private List<Figure> both(String storing, String draining) {
        List<Rates> rounds = storeAndDrain();
        return List.of(rate(storing, rounds.stream().map(Rates::stored)), drained(draining, rounds));
    }

    private List<Rates> storeAndDrain() {
        try (Backlog backlog = new Backlog(contender, workload.setup(), workload.work())) {
            return sizedRounds(() -> {
                Rates rates = new Rates(backlog.store(size.events()), backlog.drain());
                size.adapt(Math.min(rates.drained(), STORING_ROUNDS * rates.stored()));
                return rates;
            });
        }
    }

    /** Runs the warm-up, and further untimed rounds until they have their size, and then the timed ones. */
    private <T> List<T> sizedRounds(Supplier<T> round) {
        long start = System.nanoTime();
        while (size.growing() || System.nanoTime() - start < warmUp.toNanos()) {
            T unused = round.get();
        }
        return Stream.generate(round).limit(schedule.rounds()).toList();
    }

    private List<Figure> throughput(Load load) {
        load.keepBusy(warmUp, schedule.round());
        return List.of(rate(
                "A: through the outbox",
                Stream.generate(() -> load.round(schedule.round())).limit(schedule.rounds())));
    }

    private List<Figure> latency(Load load, String label) {
        // The paced rate is too low to get anything compiled. The untimed round after it lets all grow quiet again.
        load.keepBusy(warmUp, schedule.round());
        load.latenciesFromPublish(schedule.round());
        return Figure.percentiles(
                label,
                schedule.rounds(),
                () -> load.latenciesFromPublish(schedule.round().multipliedBy(2)));
    }

    /** On one application that both publishes and listens. */
    private List<Figure> live(Function<Load, List<Figure>> measurement) {
        try (Database database = workload.needsDatabase() ? new Database(Server.POSTGRES) : null;
                Application application =
                        new Application(contender, workload.setup(), database == null ? null : database.url());
                Load load = new Load(application, workload.setup())) {
            return measurement.apply(load);
        }
    }

    private static Figure drained(String label, List<Rates> rounds) {
        return rate(label, rounds.stream().map(Rates::drained));
    }

    private static Figure rate(String label, Stream<Double> samples) {
        return new Figure(label + ", events/s", samples.toList());
    }
}
