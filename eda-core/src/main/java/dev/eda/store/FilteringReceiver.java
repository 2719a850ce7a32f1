package dev.eda.store;

import dev.eda.transport.Receiver;
import java.util.function.BiPredicate;
import java.util.function.Supplier;

/** A receiver that reads a stream of all destinations, and can leave out the events that no listener wants. */
public interface FilteringReceiver extends Receiver {

    /**
     * Sets the filter. The supplier is called on the polling thread, once the receiver has chosen how far to read, and has
     * to take in every listener that is registered by then. Its answer tests a destination and an event type.
     */
    void readOnly(Supplier<BiPredicate<String, String>> wanted);

    /** Says that an event was handed out for nothing. */
    void unwanted(String destination, String eventType);
}
