package dev.eda.deliver;

import dev.eda.EventEnvelope;
import dev.eda.EventSerializationException;
import dev.eda.transport.Received;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An event that is ready to be delivered.
 *
 * @param unreadable why no listener can have it, if so; the envelope is then a stand-in
 * @param source how it came, unless it was passed in memory
 */
public record DecodedEvent(
        EventEnvelope envelope,
        @Nullable EventSerializationException unreadable,
        @Nullable Received source,
        Instant arrivedAt,
        Instant receivedAt) {

    /** This, or else it throws why the event can't be read. */
    public DecodedEvent readable() {
        if (unreadable != null) {
            throw unreadable;
        }
        return this;
    }

    static List<EventEnvelope> envelopesOf(List<DecodedEvent> events) {
        return events.size() == 1
                ? List.of(events.get(0).envelope())
                : events.stream().map(DecodedEvent::envelope).toList();
    }
}
