package dev.eda.benchmarks.axon;

import dev.eda.benchmarks.workload.Bus;
import dev.eda.benchmarks.workload.OrderPlaced;
import dev.eda.benchmarks.workload.Shipments;
import dev.eda.benchmarks.workload.Tally;
import java.util.List;
import javax.sql.DataSource;
import org.axonframework.eventhandling.EventHandler;
import org.axonframework.eventhandling.GenericEventMessage;
import org.springframework.transaction.PlatformTransactionManager;

/** An event store with a tracking processor for each listener. */
final class AxonBus implements Bus, AutoCloseable {

    public static final class Counting {

        private final int index;
        private final Tally tally;

        Counting(int index, Tally tally) {
            this.index = index;
            this.tally = tally;
        }

        @EventHandler
        public void on(OrderPlaced event) {
            tally.handled(index, event.id());
        }
    }

    /** It runs in the processor's transaction, which also stores the token. */
    public static final class Shipping {

        private final Shipments shipments;

        Shipping(Shipments shipments) {
            this.shipments = shipments;
        }

        @EventHandler
        public void on(OrderPlaced event) {
            shipments.ship(event.id(), event.customer());
        }
    }

    private final AxonStores stores;

    AxonBus(DataSource dataSource, PlatformTransactionManager transactionManager) {
        stores = new AxonStores(dataSource, transactionManager);
    }

    void startCounting(int index, Tally tally, int batchSize) {
        stores.startProcessor("counting" + index, new Counting(index, tally), batchSize);
    }

    /** Each segment has a thread, and a customer's events stay in order. */
    void startShipping(Shipments shipments, int batchSize, int segments) {
        stores.startProcessor(
                "shipping",
                new Shipping(shipments),
                batchSize,
                segments,
                event -> ((OrderPlaced) event.getPayload()).customer());
    }

    @Override
    public void publish(List<OrderPlaced> batch) {
        stores.events.publish(batch.stream()
                .map(GenericEventMessage::<OrderPlaced>asEventMessage)
                .toList());
    }

    @Override
    public void close() {
        stores.close();
    }
}
