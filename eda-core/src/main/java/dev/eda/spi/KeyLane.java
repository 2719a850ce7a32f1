package dev.eda.spi;

import dev.eda.EventEnvelope;
import dev.eda.TenantNames;
import dev.eda.transport.Message;
import org.jspecify.annotations.Nullable;

/** Events with equal lanes keep their order. One without a key has no order, and so a lane of its own. */
public record KeyLane(String destination, String key) {

    public static Object of(String destination, @Nullable String key) {
        return key == null ? new Object() : new KeyLane(destination, key);
    }

    public static Object of(Message message) {
        return of(message.destination(), message.key());
    }

    public static Object of(EventEnvelope event) {
        return of(event.destination(), TenantNames.keyOf(event));
    }
}
