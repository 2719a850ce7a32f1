package dev.eda.spi;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A message on its way to a broker.
 *
 * @param spread see {@link Message#spread()}
 * @param body null for a tombstone
 * @param slot on a topic that the broker compacts, the value that a later message of the key must share to replace this one
 */
@SuppressWarnings("ArrayRecordComponent") // See Message.
public record OutboundMessage(
        Topic topic,
        int spread,
        @Nullable String key,
        Map<String, String> headers,
        byte @Nullable [] body,
        @Nullable String slot) {

    public static final String TYPE = "eda-type";
    public static final String ID = "eda-id";

    /** For brokers whose messages have no key. */
    public static final String KEY = "eda-key";

    /** Marks an event that a relay which has lost its lease may still send too. */
    public static final String RESENT = "eda-resent";

    public static final String CONTENT_TYPE = "content-type";

    public OutboundMessage(
            Topic topic, int spread, @Nullable String key, Map<String, String> headers, byte @Nullable [] body) {
        this(topic, spread, key, headers, body, null);
    }

    /** For brokers that have no way of their own to choose one. */
    public int partition() {
        return spread % topic.partitions();
    }
}
