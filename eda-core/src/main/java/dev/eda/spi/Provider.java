package dev.eda.spi;

import java.util.List;

/** A provider that stores events. Thread-safe. */
public interface Provider extends Sending {

    Transport transport();

    /** Sends now, whatever transaction is open, and past the outbox if that can be done. It keeps no order. */
    default void sendAtOnce(Outgoing message) {
        outlet().accept(List.of(message));
    }

    /** Gives its connections back, for good. */
    default void close() {}
}
