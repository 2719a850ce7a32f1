package dev.eda.transport;

import dev.eda.EventEnvelope;
import dev.eda.EventSerializationException;
import dev.eda.EventSerializer;
import dev.eda.MessageKey;
import org.jspecify.annotations.Nullable;

/**
 * Which of a key's values an event sets. Compaction keeps the last event in each slot of each key. The texts are part
 * of the stored format.
 */
public record CompactionKeys(EventSerializer serializer) {

    /** No other event has a tombstone's slot, so none can replace it and bring back what it deleted. */
    public static final String TOMBSTONE = "";

    /** Whether the event deletes all earlier ones of its key. */
    public static boolean deletesKey(Message message) {
        return message.key() != null && message.eventType().equals(EventEnvelope.TOMBSTONE);
    }

    /**
     * Null for an event that is never replaced: one that has no key, one that can't be read, and an erasure. An ordinary
     * tombstone in an erasure's place wouldn't make a journal forget the key.
     */
    public @Nullable String of(Message message) {
        if (message.key() == null || Erasure.is(message.eventType(), message.eventId())) {
            return null;
        }
        try {
            return deletesKey(message) ? TOMBSTONE : of(serializer.deserialize(message.body()));
        } catch (EventSerializationException e) {
            return null;
        }
    }

    public static @Nullable String of(EventEnvelope event) {
        MessageKey key = event.key();
        if (key == null) {
            return null;
        }
        if (event.eventType().equals(EventEnvelope.TOMBSTONE)) {
            return TOMBSTONE;
        }
        return key.compactionKey().equals(key.partitionKey()) ? "#" + event.eventType() : "=" + key.compactionKey();
    }
}
