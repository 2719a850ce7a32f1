package dev.eda;

import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/**
 * An envelope's fields as the {@code json} wire format and {@link EventEnvelope#toMap()} have them. An instance collects
 * them unchecked, in whatever order and spelling they come. Not thread-safe.
 */
@Internal
public final class EnvelopeFields {

    private @Nullable Object eventType;
    private @Nullable Object destination;
    private @Nullable Object eventId;
    private @Nullable Object key;
    private @Nullable Object timestamp;
    private @Nullable Object headers;
    private @Nullable Object payload;

    /** Most events have only the fields above, and are read without a map. */
    private @Nullable Map<String, @Nullable Object> others;

    /**
     * Passes on each field but the payload, as text, a number or a map of texts. The order must not change, because a
     * parked copy of a foreign message is recognized by its bytes.
     */
    public static void write(EventEnvelope envelope, BiConsumer<String, Object> field) {
        field.accept("eventType", envelope.eventType());
        field.accept("destination", envelope.destination());
        field.accept("headers", envelope.headers());
        field.accept("eventId", envelope.eventId());
        field.accept("timestamp", Timestamps.format(envelope.timestamp()));
        MessageKey key = envelope.key();
        if (key != null) {
            field.accept("key", key.partitionKey());
            if (!key.compactionKey().equals(key.partitionKey())) {
                field.accept("compactionKey", key.compactionKey());
            }
        }

        if (envelope.version() != 1) {
            field.accept("version", envelope.version());
        }
        if (!envelope.rawPayload().isJson()) {
            field.accept("contentType", envelope.contentType());
        }
    }

    public static EnvelopeFields of(Map<String, ?> map) {
        EnvelopeFields fields = new EnvelopeFields();
        map.forEach(fields::put);
        if (fields.headers instanceof Map<?, ?> given) {
            fields.headers = new LinkedHashMap<>(given);
        }
        return fields;
    }

    /** Sets a field. A map of headers isn't copied, and so must not be changed afterwards. */
    public void put(String name, @Nullable Object value) {
        switch (name) {
            case "eventType" -> eventType = value;
            case "destination" -> destination = value;
            case "eventId" -> eventId = value;
            case "key" -> key = value;
            case "timestamp" -> timestamp = value;
            case "headers" -> headers = value;
            case "payload" -> payload = value;
            default -> {
                if (others == null) {
                    others = new HashMap<>();
                }
                others.put(name, value);
            }
        }
    }

    public @Nullable Object get(String name) {
        return switch (name) {
            case "eventType" -> eventType;
            case "destination" -> destination;
            case "eventId" -> eventId;
            case "key" -> key;
            case "timestamp" -> timestamp;
            case "headers" -> headers;
            case "payload" -> payload;
            default -> others == null ? null : others.get(name);
        };
    }

    /** A map of the caller's own, in which a missing field may be null. */
    public Map<String, @Nullable Object> toMap() {
        Map<String, @Nullable Object> map = others == null ? new HashMap<>() : new HashMap<>(others);
        for (String name : List.of("eventType", "destination", "eventId", "key", "timestamp", "headers", "payload")) {
            map.put(name, get(name));
        }
        return map;
    }

    /**
     * Checks the fields. Their names may also be in snake_case, and unknown ones are ignored.
     *
     * @throws EventSerializationException if one is missing or malformed
     */
    public EventEnvelope toEnvelope() {
        try {
            String type = required("eventType", either("eventType", "event_type"));
            return EventEnvelope.builder(required("destination", destination), type)
                    .eventId(required("eventId", either("eventId", "event_id")))
                    .timestamp(Timestamps.parse(required("timestamp", timestamp)))
                    .key(key())
                    .version(version(text("version", get("version"))))
                    .checkedHeaders(headers())
                    .payload(payload())
                    .build();
        } catch (IllegalArgumentException e) {
            throw new EventSerializationException("Not an event envelope: " + e.getMessage());
        }
    }

    private @Nullable Object either(String camelCase, String snakeCase) {
        Object value = get(camelCase);
        return value != null ? value : get(snakeCase);
    }

    private static String required(String field, @Nullable Object value) {
        String text = text(field, value);
        if (text == null) {
            throw new IllegalArgumentException("'" + field + "' is missing");
        }
        return text;
    }

    private static @Nullable String text(String field, @Nullable Object value) {
        if (value == null || value instanceof String) {
            return (String) value;
        }
        if (value instanceof Map || value instanceof Collection) {
            throw new IllegalArgumentException("'" + field + "' must be text");
        }
        return value.toString();
    }

    private @Nullable MessageKey key() {
        String partitionKey = text("key", key);
        String compactionKey = text("compactionKey", either("compactionKey", "compaction_key"));
        return partitionKey == null
                ? null
                : MessageKey.of(partitionKey, compactionKey == null ? partitionKey : compactionKey);
    }

    private static int version(@Nullable String text) {
        try {
            return text == null ? 1 : Integer.parseInt(text.strip());
        } catch (NumberFormatException e) {
            throw new IllegalArgumentException("'version' must be a whole number", e);
        }
    }

    @SuppressWarnings("unchecked") // The loop has seen that all names and values are text.
    private Map<String, String> headers() {
        Map<?, ?> given = headers == null ? Map.of() : object("headers", headers);
        for (Map.Entry<?, ?> header : given.entrySet()) {
            if (!(header.getKey() instanceof String name && header.getValue() instanceof String)) {
                return asTexts(given);
            }
            Names.check("header name", name);
        }
        return Collections.unmodifiableMap((Map<String, String>) given);
    }

    private static Map<String, String> asTexts(Map<?, ?> headers) {
        Map<String, String> texts = new LinkedHashMap<>();
        headers.forEach((name, value) -> {
            if (value != null) {
                boolean nested = value instanceof Map || value instanceof Collection;
                texts.put(
                        Names.check("header name", name.toString()),
                        nested ? JsonValues.MAPPER.writeValueAsString(value) : value.toString());
            }
        });
        return Collections.unmodifiableMap(texts);
    }

    private Payload payload() {
        Assert.notNull(payload, "'payload' is missing");
        Payload json = payload instanceof Payload given ? given : Payload.draft(object("payload", payload));
        return either("contentType", "content_type") instanceof String type && !type.equals(JsonCodec.CONTENT_TYPE)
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
