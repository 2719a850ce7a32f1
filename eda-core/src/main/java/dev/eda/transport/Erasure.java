package dev.eda.transport;

import dev.eda.EventEnvelope;
import java.util.UUID;

/** The tombstone that an erasure leaves. It is told from others by its id, since a broker keeps no more of one. */
public final class Erasure {

    private static final String PREFIX = "eda-erasure-";

    private Erasure() {}

    public static EventEnvelope of(String destination, String key) {
        return EventEnvelope.tombstone(destination, key).toBuilder()
                .eventId(PREFIX + UUID.randomUUID())
                .build();
    }

    public static boolean is(String eventType, String eventId) {
        return eventType.equals(EventEnvelope.TOMBSTONE) && eventId.startsWith(PREFIX);
    }
}
