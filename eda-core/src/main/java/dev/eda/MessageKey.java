package dev.eda;

/**
 * An event's key. Both parts are case-sensitive text of up to 255 characters, without control characters.
 *
 * @param partitionKey events of one destination and partition key keep their order
 * @param compactionKey which of the key's values the event sets, of which compaction keeps the last. Where it is the
 *     partition key, the event's type says which.
 */
public record MessageKey(String partitionKey, String compactionKey) {

    @SuppressWarnings("ReferenceEquality") // Only spares checking the same string twice.
    public MessageKey {
        Names.check("key", partitionKey);
        if (compactionKey != partitionKey) {
            Names.check("compaction key", compactionKey);
        }
    }

    public static MessageKey of(String key) {
        return new MessageKey(key, key);
    }

    public static MessageKey of(String partitionKey, String compactionKey) {
        return new MessageKey(partitionKey, compactionKey);
    }
}
