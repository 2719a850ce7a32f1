package dev.eda;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** The envelope as a map, which is also the shape of the {@code json} wire format. */
final class EnvelopeMaps {

    private EnvelopeMaps() {}

    static Map<String, Object> metadata(EventEnvelope envelope) {
        Map<String, Object> map = new LinkedHashMap<>();
        map.put("eventType", envelope.eventType());
        map.put("destination", envelope.destination());
        map.put("headers", envelope.headers());
        map.put("eventId", envelope.eventId());
        map.put("timestamp", envelope.timestamp().toString());
        MessageKey key = envelope.key();
        if (key != null) {
            map.put("key", key.partitionKey());
            if (!key.compactionKey().equals(key.partitionKey())) {
                map.put("compactionKey", key.compactionKey());
            }
        }
        if (envelope.version() != 1) {
            map.put("version", envelope.version());
        }
        if (!envelope.rawPayload().isJson()) {
            map.put("contentType", envelope.contentType());
        }
        return map;
    }

    static EventEnvelope read(Map<String, ?> map) {
        try {
            String type = required("eventType", either(map, "eventType", "event_type"));
            return EventEnvelope.builder(required("destination", map.get("destination")), type)
                    .eventId(required("eventId", either(map, "eventId", "event_id")))
                    .timestamp(Timestamps.parse(required("timestamp", map.get("timestamp"))))
                    .key(key(map))
                    .version(version(text("version", map.get("version"))))
                    .headers(headers(map.get("headers")))
                    .payload(payload(map.get("payload"), either(map, "contentType", "content_type")))
                    .build();
        } catch (IllegalArgumentException e) {
            throw new EventSerializationException("Not an event envelope: " + e.getMessage());
        }
    }

    private static @Nullable Object either(Map<String, ?> map, String camelCase, String snakeCase) {
        Object value = map.get(camelCase);
        return value != null ? value : map.get(snakeCase);
    }

    private static String required(String field, @Nullable Object value) {
        String text = text(field, value);
        if (text == null) {
            throw new IllegalArgumentException("'" + field + "' is missing");
        }
        return text;
    }

    private static @Nullable String text(String field, @Nullable Object value) {
        if (value instanceof Map || value instanceof Collection) {
            throw new IllegalArgumentException("'" + field + "' must be text");
        }
        return value == null ? null : value.toString();
    }

    private static @Nullable MessageKey key(Map<String, ?> map) {
        String key = text("key", map.get("key"));
        String compactionKey = text("compactionKey", either(map, "compactionKey", "compaction_key"));
        return key == null ? null : MessageKey.of(key, compactionKey == null ? key : compactionKey);
    }

    private static int version(@Nullable String text) {
        try {
            return text == null ? 1 : Integer.parseInt(text.strip());
        } catch (NumberFormatException e) {
            throw new IllegalArgumentException("'version' must be a whole number", e);
        }
    }

    private static Map<String, String> headers(@Nullable Object value) {
        Map<String, String> headers = new LinkedHashMap<>();
        if (value != null) {
            object("headers", value).forEach((name, given) -> {
                if (given != null) {
                    boolean nested = given instanceof Map || given instanceof Collection;
                    headers.put(
                            name.toString(), nested ? JsonValues.MAPPER.writeValueAsString(given) : given.toString());
                }
            });
        }
        return headers;
    }

    private static Payload payload(@Nullable Object value, @Nullable Object contentType) {
        Assert.notNull(value, "'payload' is missing");
        Payload json = value instanceof Payload given ? given : Payload.draft(object("payload", value));
        return contentType instanceof String type && !type.equals(JsonCodec.CONTENT_TYPE)
                ? json.unwrap(Names.check("content type", type))
                : json;
    }

    private static Map<?, ?> object(String field, Object value) {
        if (value instanceof Map<?, ?> map) {
            return map;
        }
        // PHP has one type for lists and maps, and writes an empty one as [].
        Assert.isTrue(value instanceof List<?> list && list.isEmpty(), () -> "'" + field + "' must be an object");
        return Map.of();
    }
}
