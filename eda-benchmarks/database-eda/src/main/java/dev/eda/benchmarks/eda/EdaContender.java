package dev.eda.benchmarks.eda;

import dev.eda.EdaEvent;
import dev.eda.EdaListener;
import dev.eda.EventKey;
import dev.eda.EventPublisher;
import dev.eda.benchmarks.workload.Bus;
import dev.eda.benchmarks.workload.Contender;
import dev.eda.benchmarks.workload.OrderPlaced;
import dev.eda.benchmarks.workload.Setup;
import dev.eda.benchmarks.workload.Shipments;
import dev.eda.benchmarks.workload.Tally;
import java.util.Map;
import java.util.stream.IntStream;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.transaction.annotation.Transactional;

/** EDA at its defaults. */
public final class EdaContender implements Contender {

    @EdaEvent(type = "order.placed")
    public record Placed(long id, @EventKey String customer, String note) {

        public static Placed of(OrderPlaced event) {
            return new Placed(event.id(), event.customer(), event.note());
        }
    }

    public static class Counting {

        private final int index;
        private final Tally tally;

        public Counting(int index, Tally tally) {
            this.index = index;
            this.tally = tally;
        }

        @EdaListener
        public void on(Placed event) {
            tally.handled(index, event.id());
        }
    }

    public static class Shipping {

        static final String ID = "shipping";

        private final Shipments shipments;

        Shipping(Shipments shipments) {
            this.shipments = shipments;
        }

        @EdaListener(id = ID)
        @Transactional
        public void on(Placed event) {
            shipments.ship(event.id(), event.customer());
        }
    }

    @Override
    public Map<String, Object> properties(Setup setup) {
        return setup.role() == Setup.Role.STORE ? Map.of("eda.consumers.enabled", false) : Map.of();
    }

    @Override
    public void register(GenericApplicationContext context, Setup setup, Tally tally) {
        context.registerBean(Bus.class, () -> bus(context.getBean(EventPublisher.class)));
        if (setup.writes()) {
            context.registerBean("shipping", Shipping.class, () -> new Shipping(context.getBean(Shipments.class)));
            return;
        }
        IntStream.range(0, setup.listeners())
                .forEach(index ->
                        context.registerBean("counting" + index, Counting.class, () -> new Counting(index, tally)));
    }

    private static Bus bus(EventPublisher publisher) {
        return events -> events.forEach(event -> publisher.publish(Placed.of(event)));
    }
}
