package dev.eda.deliver;

import dev.eda.DeliveryContext;
import dev.eda.spi.Listener;
import org.jspecify.annotations.Nullable;

/**
 * Which try this is.
 *
 * @param number counts from 1
 * @param withCommit what else must commit with a transactional listener's work, if anything
 */
public record Attempt(int number, boolean replay, @Nullable Runnable withCommit) {

    public static final Attempt FIRST = new Attempt(1, false, null);
    public static final Attempt FIRST_OF_REPLAY = new Attempt(1, true, null);

    public Attempt next() {
        return new Attempt(number + 1, replay, withCommit);
    }

    DeliveryContext contextOf(Listener listener, DecodedEvent event) {
        return new DeliveryContext(
                listener.id(), number, replay, event.envelope().timestamp(), event.arrivedAt(), event.receivedAt());
    }
}
