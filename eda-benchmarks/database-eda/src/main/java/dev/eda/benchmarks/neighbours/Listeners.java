package dev.eda.benchmarks.neighbours;

import static java.util.Objects.requireNonNull;

import dev.eda.EdaListener;
import dev.eda.EventEnvelope;
import dev.eda.benchmarks.workload.Bus;
import dev.eda.benchmarks.workload.Contender;
import dev.eda.benchmarks.workload.Setup;
import dev.eda.benchmarks.workload.Tally;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.transaction.annotation.Transactional;

/** The fast listener and its neighbour, and what they have done. Several instances may share one. */
final class Listeners implements Contender, AutoCloseable {

    static final String PING = "ping";
    static final String CHORE = "chore";

    /** The field of a ping with the {@link System#nanoTime} at which it was published. */
    static final String SENT_AT = "sentAt";

    record Fast(Listeners all) {

        @EdaListener(PING)
        void on(EventEnvelope event) {
            all.ping(event);
        }
    }

    static class TransactionalFast {

        private final Listeners all;

        TransactionalFast(Listeners all) {
            this.all = all;
        }

        @EdaListener(PING)
        @Transactional
        public void on(EventEnvelope event) {
            all.ping(event);
        }
    }

    record Busy(Listeners all) {

        @EdaListener(value = CHORE, id = "busy")
        void on(EventEnvelope event) throws InterruptedException {
            all.chore();
        }
    }

    static class TransactionalBusy {

        private final Listeners all;

        TransactionalBusy(Listeners all) {
            this.all = all;
        }

        @EdaListener(CHORE)
        @Transactional
        public void on(EventEnvelope event) throws InterruptedException {
            all.chore();
        }
    }

    record Failing(Listeners all) {

        @EdaListener(PING)
        void on(EventEnvelope event) {
            all.attempts.incrementAndGet();
            throw new IllegalStateException("Down");
        }
    }

    final Queue<Double> millis = new ConcurrentLinkedQueue<>();

    /** The neighbour's attempts. */
    final AtomicLong attempts = new AtomicLong();

    private final CountDownLatch closed = new CountDownLatch(1);
    private final Neighbour neighbour;

    Listeners(Neighbour neighbour) {
        this.neighbour = neighbour;
    }

    private void ping(EventEnvelope event) {
        long now = System.nanoTime();
        millis.add((now - ((Number) requireNonNull(event.payload().get(SENT_AT))).longValue()) / 1e6);
    }

    private void chore() throws InterruptedException {
        attempts.incrementAndGet();
        closed.await(neighbour.work.toMillis(), TimeUnit.MILLISECONDS);
    }

    @Override
    public Map<String, Object> properties(Setup setup) {
        Map<String, Object> properties = new HashMap<>(Map.of(
                "eda.consumers.enabled",
                setup.role() != Setup.Role.STORE,
                // This is Hikari's default, and the transactional listeners compete for it.
                "spring.datasource.hikari.maximum-pool-size",
                10,
                "logging.level.dev.eda.deliver",
                "off"));
        if (neighbour == Neighbour.RATED) {
            properties.put("eda.listeners.busy.rate", "20/s");
        }
        return properties;
    }

    @Override
    public void register(GenericApplicationContext context, Setup setup, Tally tally) {
        context.registerBean(Bus.class, () -> events -> {});
        if (neighbour.isTransactional()) {
            context.registerBean("fast", TransactionalFast.class, () -> new TransactionalFast(this));
            context.registerBean("busy", TransactionalBusy.class, () -> new TransactionalBusy(this));
            return;
        }
        context.registerBean("fast", Fast.class, () -> new Fast(this));
        if (neighbour == Neighbour.FAILING) {
            context.registerBean("failing", Failing.class, () -> new Failing(this));
        } else {
            context.registerBean("busy", Busy.class, () -> new Busy(this));
        }
    }

    /** Lets the neighbour finish, so that the application can stop. */
    @Override
    public void close() {
        closed.countDown();
    }
}
