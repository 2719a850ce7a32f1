package dev.eda.benchmarks.namastack;

import dev.eda.benchmarks.workload.Bus;
import dev.eda.benchmarks.workload.Contender;
import dev.eda.benchmarks.workload.OrderPlaced;
import dev.eda.benchmarks.workload.Setup;
import dev.eda.benchmarks.workload.Shipments;
import dev.eda.benchmarks.workload.Tally;
import io.namastack.outbox.Outbox;
import io.namastack.outbox.annotation.OutboxHandler;
import java.util.Map;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.transaction.annotation.Transactional;

/** namastack-outbox's JDBC store, tuned. At its defaults it takes 10 keys every 2 seconds. */
public final class NamastackContender implements Contender {

    public static class Counting {

        private final Tally tally;

        Counting(Tally tally) {
            this.tally = tally;
        }

        @OutboxHandler
        public void on(OrderPlaced event) {
            tally.handled(0, event.id());
        }
    }

    /** Handlers are told apart by their method, so each needs its own. */
    public static class TwoMoreCounting {

        private final Tally tally;

        TwoMoreCounting(Tally tally) {
            this.tally = tally;
        }

        @OutboxHandler
        public void second(OrderPlaced event) {
            tally.handled(1, event.id());
        }

        @OutboxHandler
        public void third(OrderPlaced event) {
            tally.handled(2, event.id());
        }
    }

    /** The record is completed in a later transaction, so a crash between the two would repeat the write. */
    public static class Shipping {

        private final Shipments shipments;

        Shipping(Shipments shipments) {
            this.shipments = shipments;
        }

        @OutboxHandler
        @Transactional
        public void on(OrderPlaced event) {
            shipments.ship(event.id(), event.customer());
        }
    }

    @Override
    public Map<String, Object> properties(Setup setup) {
        return Map.ofEntries(
                // It tries an update before each insert. At MariaDB's default level, their gap locks deadlock.
                Map.entry("spring.datasource.hikari.transaction-isolation", "TRANSACTION_READ_COMMITTED"),
                // The first poll comes after one interval, so an application that only stores never polls.
                Map.entry("namastack.outbox.polling.fixed.interval", setup.role() == Setup.Role.STORE ? "1d" : "5ms"),
                // This counts keys. The query that finds them reads the whole backlog, so it takes them all at once.
                Map.entry("namastack.outbox.polling.batch-size", setup.keys()),
                Map.entry("namastack.outbox.processing.executor-core-pool-size", 8),
                // Marking a record as completed would write it again, with its six index entries.
                Map.entry("namastack.outbox.processing.delete-completed-records", true));
    }

    @Override
    public void register(GenericApplicationContext context, Setup setup, Tally tally) {
        context.registerBean(Bus.class, () -> bus(context.getBean(Outbox.class)));
        if (setup.writes()) {
            context.registerBean(Shipping.class, () -> new Shipping(context.getBean(Shipments.class)));
            return;
        }
        context.registerBean(Counting.class, () -> new Counting(tally));
        if (setup.listeners() > 1) {
            context.registerBean(TwoMoreCounting.class, () -> new TwoMoreCounting(tally));
        }
    }

    private static Bus bus(Outbox outbox) {
        return events -> events.forEach(event -> outbox.schedule(event, event.customer()));
    }
}
