package dev.eda.spi;

import static java.util.Objects.requireNonNull;

import dev.eda.EventEnvelope;
import dev.eda.transport.Message;
import org.jspecify.annotations.Nullable;

/**
 * An event that has passed {@code publish}'s checks.
 *
 * @param body its bytes, for a target that has a size limit
 */
@SuppressWarnings("ArrayRecordComponent") // See Message.
public record Outgoing(EventEnvelope envelope, byte @Nullable [] body) {

    public Message message() {
        return Message.of(envelope, requireNonNull(body, "body"));
    }
}
