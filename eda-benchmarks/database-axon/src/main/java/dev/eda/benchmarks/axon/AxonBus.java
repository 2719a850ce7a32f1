package dev.eda.benchmarks.axon;

import dev.eda.benchmarks.workload.Bus;
import dev.eda.benchmarks.workload.OrderPlaced;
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

    private final AxonStores stores;

    AxonBus(DataSource dataSource, PlatformTransactionManager transactionManager) {
        stores = new AxonStores(dataSource, transactionManager);
    }

    void startProcessor(int index, Tally tally) {
        stores.startProcessor("counting" + index, new Counting(index, tally), 500);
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
