package dev.eda.listener;

import dev.eda.EventEnvelope;
import dev.eda.spi.Listener;
import dev.eda.spi.Selector;
import dev.eda.store.Chain;
import dev.eda.transport.Message;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A listener that an event's destination and type have matched.
 *
 * @param selectors those of its selectors that matched
 * @param local false if only another instance has this listener, so that its events can only be parked
 */
public record Recipient(String subscriberId, Listener listener, List<Selector> selectors, boolean local) {

    /** Whether a condition lets the event through. Throws what the condition throws. */
    public boolean accepts(EventEnvelope event) {
        for (int i = 0; i < selectors.size(); i++) {
            Predicate<EventEnvelope> condition = selectors.get(i).condition();
            if (condition == null || condition.test(event)) {
                return true;
            }
        }
        return false;
    }

    public boolean hasCondition() {
        for (int i = 0; i < selectors.size(); i++) {
            if (selectors.get(i).condition() != null) {
                return true;
            }
        }
        return false;
    }

    /** The chain in which the message would be parked, or null if it has no order for this listener. */
    public @Nullable Chain chainOf(Message message) {
        return message.key() == null || !listener.options().ordered()
                ? null
                : new Chain(subscriberId, message.destination(), message.key());
    }

    public int order() {
        int lowest = selectors.isEmpty() ? 0 : Integer.MAX_VALUE;
        for (int i = 0; i < selectors.size(); i++) {
            lowest = Math.min(lowest, selectors.get(i).order());
        }
        return local ? lowest : Integer.MAX_VALUE;
    }
}
