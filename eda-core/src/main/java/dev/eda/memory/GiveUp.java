package dev.eda.memory;

import dev.eda.deliver.DecodedEvent;
import dev.eda.listener.Recipient;

/** What becomes of an event after a listener's last attempt at it. */
@FunctionalInterface
interface GiveUp {

    void accept(Recipient recipient, DecodedEvent event, int attempts, Throwable failure);
}
