package dev.eda.benchmarks.workload;

import dev.eda.benchmarks.report.Options;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;

/** What every {@link Bank} is timed at, each workload in a new database. */
public record BankWorkloads(Function<String, Bank> banks, Options options) {

    public enum Kind {
        COMMANDS,
        REBUILD,
        LOAD,
        REMOTE
    }

    private static final int THREADS = 8;
    private static final int ACCOUNTS = 1_000;

    public boolean run() {
        List<Kind> kinds = options.choices("workloads", Kind.class);
        Timing timing = Timing.of(options);
        return Worker.attempt("The run", () -> {
            if (kinds.contains(Kind.COMMANDS)) {
                with(bank -> commands(bank, timing));
            }
            if (kinds.contains(Kind.REBUILD)) {
                with(bank -> rebuild(bank, timing));
            }
            return true;
        });
    }

    private void with(Consumer<Bank> work) {
        try (Database database = new Database(Server.POSTGRES);
                Bank bank = banks.apply(database.url())) {
            IntStream.range(0, ACCOUNTS).forEach(n -> bank.open("account-" + n));
            work.accept(bank);
        }
    }

    private static void commands(Bank bank, Timing timing) {
        for (int accounts : List.of(ACCOUNTS, 1)) {
            rate(bank, THREADS, accounts, timing.warmUp().dividedBy(2));
        }
        Rounds rounds = new Rounds(timing.rounds());
        rounds.measure(
                "Commands/s, 1,000 aggregates, 8 threads", "", () -> rate(bank, THREADS, ACCOUNTS, timing.round()));
        rounds.measure("Commands/s, one aggregate, 8 threads", "", () -> rate(bank, THREADS, 1, timing.round()));
        rounds.measure("Commands/s, 1,000 aggregates, 64 threads", "", () -> rate(bank, 64, ACCOUNTS, timing.round()));
        rounds.measure("Commands/s, 1,000 aggregates, one thread", "", () -> rate(bank, 1, ACCOUNTS, timing.round()));
    }

    private static double rate(Bank bank, int threads, int accounts, Duration time) {
        LongAdder done = new LongAdder();
        long end = System.nanoTime() + time.toNanos();
        Runnable caller = () -> {
            while (System.nanoTime() - end < 0) {
                bank.deposit("account-" + ThreadLocalRandom.current().nextInt(accounts), 1);
                done.increment();
            }
        };
        double millis = Rounds.millis(() -> CompletableFuture.allOf(IntStream.range(0, threads)
                        .mapToObj(n -> CompletableFuture.runAsync(caller, task -> new Thread(task).start()))
                        .toArray(CompletableFuture<?>[]::new))
                .join());
        return (double) done.sum() * 1e3 / millis;
    }

    private static void rebuild(Bank bank, Timing timing) {
        int each = timing.backlog() / ACCOUNTS;
        IntStream.range(0, ACCOUNTS).parallel().forEach(n -> bank.deposit("account-" + n, each));
        long events = (long) each * ACCOUNTS;
        new Rounds(timing.rounds())
                .measure(
                        "Rebuilding a projection, events/s",
                        "",
                        () -> (double) events * 1e3 / Rounds.millis(() -> bank.project(events)));
    }
}
