package dev.eda.consume;

import dev.eda.deliver.DecodedEvent;
import dev.eda.listener.Recipient;
import java.util.List;

/** Sees an event through to its end for one listener: handled, parked or dead. Called in the event's lane. */
public interface Dispatcher {

    void deliver(Recipient recipient, DecodedEvent event);

    /** Whether the listener may be called with this event now, as it would be by {@link #deliver}. */
    default boolean mayRun(Recipient recipient, DecodedEvent event) {
        return true;
    }

    /** Offers the listener several events at once, and returns whether it has handled them. If not, nothing is recorded. */
    boolean tryBatch(Recipient recipient, List<DecodedEvent> events);
}
