package dev.eda.bridge;

import static java.util.Objects.requireNonNullElseGet;

import dev.eda.DeliveryContext;
import dev.eda.EventEnvelope;
import dev.eda.EventSink;
import dev.eda.TenantNames;
import dev.eda.spi.EventPattern;
import dev.eda.spi.Listener;
import dev.eda.spi.Selector;
import dev.eda.spi.Subscriber;
import dev.eda.spi.Waves;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A sink as a batch listener, which gives it a listener's order, retries, dead letters and limits, and slots of its own. */
public record SinkHandler(String beanName, EventSink sink) implements Listener.Handler {

    /** The listener that hands the destination's events to the sink. */
    public Subscriber subscriberTo(String destination) {
        String id = "eda.sink." + destination;
        Selector all = new Selector(List.of(EventPattern.of("*")), Set.of(destination), Set.of(), 0, null);
        Listener.Options batches = new Listener.Options(null, true, true, null, null, null);
        return new Subscriber(id, List.of(new Listener(id, Set.of(), List.of(all), Map.of(), batches, this)), true);
    }

    /** A queue may take a batch's later entry and refuse an earlier one, so no call has two of one key. */
    @Override
    public void handle(List<EventEnvelope> events, DeliveryContext context) {
        Waves.of(events, event -> requireNonNullElseGet(TenantNames.keyOf(event), Object::new))
                .forEach(sink::send);
    }

    @Override
    public String toString() {
        return "the sink " + beanName;
    }
}
