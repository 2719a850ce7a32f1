package dev.eda.benchmarks.tenants;

import dev.eda.EventEnvelope;
import dev.eda.EventPublisher;
import dev.eda.EventScheduler;
import dev.eda.benchmarks.eda.EdaContender;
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
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.util.Assert;

/** The main class of the application's JVM. */
public final class TenantsWorker {

    private static final int TENANTS = 10_000;
    private static final int TIMERS_A_ROUND = 250;
    private static final Setup WRITING = new Setup(Setup.Role.LIVE, Setup.Work.INSERT, 1, 1, 200, 1000, false);

    private final Timing timing;
    private final int backlog;

    private TenantsWorker(Options options) {
        this.timing = Timing.of(options);
        this.backlog = options.flag("short") ? 2_000 : 50_000;
    }

    public static void main(String[] arguments) {
        Jvm.endWithParent();
        TenantsWorker worker = new TenantsWorker(new Options(arguments));
        boolean passed = Worker.attempt("The run", () -> {
            worker.cost("A listener writes, one event a transaction", WRITING);
            worker.cost("A listener writes, 100 events a transaction", WRITING.batched());
            worker.cost("A listener counts, one event a transaction", Setup.PLAIN);
            worker.cost("A listener counts, 100 events a transaction", Setup.PLAIN.batched());
            worker.passing("writes", WRITING, Duration.ZERO);
            worker.passing("takes 20 ms", Setup.PLAIN, Duration.ofMillis(20));
            worker.timers();
            return true;
        });
        System.exit(passed ? 0 : 1);
    }

    private void cost(String workload, Setup setup) {
        try (Database one = new Database(Server.POSTGRES);
                Database other = new Database(Server.POSTGRES);
                Application plain = new Application(new EdaContender(), setup, one.url());
                Application withTenants = new Application(new WithTenants(TENANTS), setup, other.url());
                Load onPlain = new Load(plain, setup);
                Load onTenants = new Load(withTenants, setup)) {
            Load.compare(
                    timing, workload + ", events/s", onPlain, workload + ", with 10,000 tenants, events/s", onTenants);
        }
    }

    /** One tenant commits its backlog at once, and another's event follows that commit. */
    private void passing(String listener, Setup setup, Duration work) {
        List<Double> millis = new ArrayList<>();
        for (int round = 0; round < timing.rounds(); round++) {
            try (Database database = new Database(Server.POSTGRES);
                    Application application = new Application(new WithTenants(1), setup, database.url())) {
                AtomicLong passedAt = new AtomicLong();
                application.tally().observe(id -> {
                    if (id == backlog) {
                        passedAt.set(System.nanoTime());
                    }
                    LockSupport.parkNanos(passedAt.get() == 0 ? work.toNanos() : 0);
                });
                EventPublisher publisher = application.context().getBean(EventPublisher.class);
                publisher.publishAll(LongStream.range(0, backlog)
                        .mapToObj(id -> event(id).tenant("large").build())
                        .toList());
                long start = System.nanoTime();
                publisher.publish(event(backlog).tenant("small").build());
                Progress.await(
                        "the small tenant's event",
                        () -> Long.signum(passedAt.get()),
                        1,
                        Duration.ofMillis(5),
                        Duration.ofMinutes(1));
                millis.add((passedAt.get() - start) / 1e6);
            }
        }
        new Figure("Passing another tenant's " + backlog + " events at a listener that " + listener + ", ms", millis)
                .print();
    }

    private void timers() {
        try (Database one = new Database(Server.POSTGRES);
                Database other = new Database(Server.POSTGRES);
                Application plain = new Application(new EdaContender(), Setup.PLAIN, one.url());
                Application waiting = new Application(new EdaContender(), Setup.PLAIN, other.url());
                Load onPlain = new Load(plain, Setup.PLAIN);
                Load onWaiting = new Load(waiting, Setup.PLAIN)) {
            fill(waiting);
            String beside = ", beside " + timing.backlog() + " timers";
            Load.compare(
                    timing,
                    "No timers, events/s",
                    onPlain,
                    "One event a transaction" + beside + ", events/s",
                    onWaiting);
            List<Double> without = new ArrayList<>();
            List<Double> with = new ArrayList<>();
            for (int round = 0; round < 3 * timing.rounds(); round++) {
                without.add(setMoveAndCancel(plain));
                with.add(setMoveAndCancel(waiting));
            }
            String label = "Setting, moving and cancelling a timer";
            new Figure(label + ", calls/s", without).print();
            new Figure(label + beside + ", calls/s", label + ", calls/s", with).print();
        }
    }

    /** One timer is set as users do. The others are copies of its row, since setting them all would take minutes. */
    private void fill(Application application) {
        application
                .context()
                .getBean(EventScheduler.class)
                .schedule("first", Instant.now().plus(Duration.ofDays(1)), event(0).build());
        application
                .context()
                .getBean(JdbcTemplate.class)
                .update(
                        "insert into eda_delayed (id, timer, cron, application, due_at, destination, event_key, event_type, event_id, body)"
                                + " select hashtextextended('t' || n, 0) | (1::bigint << 63), 't' || n, cron, application, due_at + n, destination, event_key, event_type, event_id, body"
                                + " from eda_delayed, generate_series(2, ?) n",
                        timing.backlog());
        application.context().getBean(JdbcTemplate.class).execute("vacuum analyze eda_delayed");
    }

    private static double setMoveAndCancel(Application application) {
        EventScheduler scheduler = application.context().getBean(EventScheduler.class);
        Instant later = Instant.now().plus(Duration.ofHours(1));
        long start = System.nanoTime();
        for (int number = 0; number < TIMERS_A_ROUND; number++) {
            scheduler.schedule("timer-" + number, later, event(number).build());
            scheduler.schedule(
                    "timer-" + number, later.plusSeconds(1), event(number).build());
            Assert.state(scheduler.cancel("timer-" + number), "The timer has gone");
        }
        return 3e9 * TIMERS_A_ROUND / (double) (System.nanoTime() - start);
    }

    private static EventEnvelope.Builder event(long id) {
        return EventEnvelope.builder("events", "order.placed")
                .payload(new EdaContender.Placed(id, "customer-" + id % 1_000, "note"));
    }
}
