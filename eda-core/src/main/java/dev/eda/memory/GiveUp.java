package dev.eda.memory;

import dev.eda.deliver.DecodedEvent;
import dev.eda.listener.Recipient;

/** What becomes of an event after a listener's last attempt at it. */
@FunctionalInterface
interface GiveUp {

    void accept(Recipient recipient, DecodedEvent event, int attempts, Throwable failure);

    /** For a publisher that waits for the outcome. It can't wait for an event that is put off, so that has failed too. */
    @FunctionalInterface
    interface Awaited extends GiveUp {}
}
