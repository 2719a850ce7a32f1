package dev.eda.broker;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.eda.EventHeaders;
import dev.eda.Names;
import dev.eda.codec.JsonText;
import dev.eda.transport.OutboundMessage;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Other people's keys and ids may be quoted, binary or long. Those that break the rule for names are replaced by their hash. */
final class ForeignNames {

    private ForeignNames() {}

    static String fit(String name) {
        try {
            return Names.check("name", name);
        } catch (IllegalArgumentException e) {
            return UUID.nameUUIDFromBytes(name.getBytes(UTF_8)).toString();
        }
    }

    /**
     * Spring Kafka's header mapper and Kafka Connect's converter write an id or a key as a JSON string. EDA never does,
     * so in a message with its headers any quotes are a part of the name.
     */
    static String unquoted(String name, Map<String, String> headers) {
        return headers.containsKey(OutboundMessage.ID) || headers.containsKey(EventHeaders.SENDER)
                ? name
                : JsonText.unquote(name);
    }

    static @Nullable String orNull(@Nullable String key) {
        return key == null || key.isEmpty() ? null : fit(key);
    }
}
