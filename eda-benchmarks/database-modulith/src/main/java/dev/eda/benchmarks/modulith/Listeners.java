package dev.eda.benchmarks.modulith;

import dev.eda.benchmarks.workload.OrderPlaced;
import dev.eda.benchmarks.workload.Shipments;
import dev.eda.benchmarks.workload.Tally;
import org.springframework.modulith.events.ApplicationModuleListener;
import org.springframework.scheduling.annotation.Async;
import org.springframework.transaction.event.TransactionalEventListener;

/**
 * Modulith tells listeners apart by their method, so each needs a class. Those that only count are spared the
 * transaction that {@link ApplicationModuleListener} would open.
 */
final class Listeners {

    private Listeners() {}

    static class First {

        private final Tally tally;

        First(Tally tally) {
            this.tally = tally;
        }

        @Async
        @TransactionalEventListener
        public void on(OrderPlaced event) {
            tally.handled(0, event.id());
        }
    }

    static class Second {

        private final Tally tally;

        Second(Tally tally) {
            this.tally = tally;
        }

        @Async
        @TransactionalEventListener
        public void on(OrderPlaced event) {
            tally.handled(1, event.id());
        }
    }

    static class Third {

        private final Tally tally;

        Third(Tally tally) {
            this.tally = tally;
        }

        @Async
        @TransactionalEventListener
        public void on(OrderPlaced event) {
            tally.handled(2, event.id());
        }
    }

    static class Shipping {

        private final Shipments shipments;

        Shipping(Shipments shipments) {
            this.shipments = shipments;
        }

        @ApplicationModuleListener
        public void on(OrderPlaced event) {
            shipments.ship(event.id(), event.customer());
        }
    }
}
