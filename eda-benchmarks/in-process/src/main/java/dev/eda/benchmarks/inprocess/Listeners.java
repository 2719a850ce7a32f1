package dev.eda.benchmarks.inprocess;

import static java.util.Objects.requireNonNull;

import com.google.common.eventbus.AllowConcurrentEvents;
import com.google.common.eventbus.Subscribe;
import dev.eda.EdaListener;
import dev.eda.EventEnvelope;
import java.util.Map;
import java.util.function.LongConsumer;
import org.springframework.context.event.EventListener;
import org.springframework.scheduling.annotation.Async;

/** Listeners that read the event's id. Each carries every contender's annotation, so that all call the same code. */
public final class Listeners {

    private Listeners() {}

    public record OfOrder(LongConsumer ids) {

        @EdaListener
        @EventListener
        @Subscribe
        @AllowConcurrentEvents
        public void on(Events.Order order) {
            ids.accept(order.id());
        }
    }

    public record OfBasket(LongConsumer ids) {

        @EdaListener
        @EventListener
        @Subscribe
        @AllowConcurrentEvents
        public void on(Events.Basket basket) {
            ids.accept(basket.id());
        }
    }

    public record OfMutableBasket(LongConsumer ids) {

        @EdaListener
        @EventListener
        @Subscribe
        @AllowConcurrentEvents
        public void on(Events.MutableBasket basket) {
            ids.accept(basket.id);
        }
    }

    public record OfMap(LongConsumer ids) {

        @EdaListener("order.placed")
        public void on(Map<String, Object> order) {
            ids.accept(id(order));
        }
    }

    public record OfEnvelope(LongConsumer ids) {

        @EdaListener("order.placed")
        public void on(EventEnvelope envelope) {
            ids.accept(id(envelope.payload()));
        }
    }

    /** Apart from the rest, because EDA refuses an {@code @Async} listener. */
    public static class AsyncOfOrder {

        private final LongConsumer ids;

        AsyncOfOrder(LongConsumer ids) {
            this.ids = ids;
        }

        @Async
        @EventListener
        public void on(Events.Order order) {
            ids.accept(order.id());
        }
    }

    private static long id(Map<String, Object> order) {
        return ((Number) requireNonNull(order.get("id"))).longValue();
    }
}
