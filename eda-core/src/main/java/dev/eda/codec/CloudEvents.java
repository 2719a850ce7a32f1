package dev.eda.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.eda.EventEnvelope;
import dev.eda.EventHeaders;
import dev.eda.EventSerializationException;
import dev.eda.MessageKey;
import dev.eda.Payload;
import java.net.URLEncoder;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.json.JsonWriteFeature;
import tools.jackson.databind.json.JsonMapper;

/** Converts between envelopes and the attributes of CloudEvents 1.0. */
public final class CloudEvents {

    public static final String CONTENT_TYPE = "application/cloudevents+json; charset=UTF-8";

    private static final byte[] START = "{\"specversion\"".getBytes(UTF_8);

    /** The headers that can't be attributes, as JSON in a string. */
    private static final String OTHER_HEADERS = "edaheaders";

    /** Attributes that stand for a part of the envelope, and so are never headers. */
    private static final Set<String> TAKEN = Set.of(
            "specversion",
            "id",
            "type",
            "time",
            "data",
            "data_base64",
            "datacontenttype",
            "destination",
            "partitionkey",
            "compactionkey",
            "dataversion",
            OTHER_HEADERS);

    /** These attributes must be URIs, so headers of the same names aren't written as attributes. */
    private static final Set<String> TYPED = Set.of("source", "dataschema");

    private static final Pattern ATTRIBUTE = Pattern.compile("[a-z][a-z0-9]{0,19}");
    private static final Pattern PLAIN_TEXT = Pattern.compile("[ -~]+");
    private static final Pattern VERSION = Pattern.compile("[1-9]\\d{0,8}");

    /** An attribute may hold no control character, so all beyond ASCII is escaped. */
    private static final JsonMapper JSON =
            JsonMapper.builder().enable(JsonWriteFeature.ESCAPE_NON_ASCII).build();

    private CloudEvents() {}

    /** Whether these are the bytes of an event that EDA wrote in this format. */
    public static boolean wrote(byte[] body) {
        return body.length > START.length && Arrays.equals(body, 0, START.length, START, 0, START.length);
    }

    /** All but data that is JSON. */
    static Map<String, Object> attributes(EventEnvelope event) {
        Map<String, Object> attributes = new LinkedHashMap<>();
        attributes.put("specversion", "1.0");
        attributes.put("id", event.eventId());
        attributes.put("source", sourceOf(event.headers()));
        attributes.put("type", event.eventType());
        attributes.put("time", event.timestamp().toString());
        attributes.put("datacontenttype", event.contentType());
        attributes.put("destination", event.destination());
        MessageKey key = event.key();
        if (key != null) {
            attributes.put("partitionkey", key.partitionKey());
            if (!key.compactionKey().equals(key.partitionKey())) {
                attributes.put("compactionkey", key.compactionKey());
            }
        }
        if (event.version() != 1) {
            attributes.put("dataversion", event.version());
        }
        Map<String, String> others = new LinkedHashMap<>();
        event.headers().forEach((name, value) -> {
            boolean fits = ATTRIBUTE.matcher(name).matches()
                    && !TAKEN.contains(name)
                    && !TYPED.contains(name)
                    && PLAIN_TEXT.matcher(value).matches();
            if (fits) {
                attributes.put(name, value);
            } else {
                others.put(name, value);
            }
        });
        attributes.put(OTHER_HEADERS, JSON.writeValueAsString(others).replace("\177", "\\u007F"));
        if (!event.rawPayload().isJson()) {
            attributes.putAll(event.payload());
        }
        return attributes;
    }

    /**
     * Returns the fields of an envelope, without those that the event doesn't have.
     *
     * @param messageHeaders become headers too, unless the event has one of the same name
     */
    static Map<String, @Nullable Object> fields(
            Map<String, ? extends @Nullable Object> attributes, Map<String, String> messageHeaders, Payload data) {
        if (!String.valueOf(attributes.get("specversion")).strip().startsWith("1.")) {
            throw new EventSerializationException("Not a CloudEvent of version 1: 'specversion' is another");
        }
        Object packed = attributes.get(OTHER_HEADERS);
        Map<String, Object> others = packed == null ? Map.of() : otherHeaders(packed.toString());
        // Somebody who builds an event from one of EDA's keeps its extensions, and gives it another source.
        boolean ours = packed != null && sourceOf(others).equals(attributes.get("source"));
        Map<String, Object> headers = new LinkedHashMap<>(others);
        attributes.forEach((name, value) -> {
            if (value != null && !TAKEN.contains(name) && !(ours && name.equals("source"))) {
                headers.put(name, value);
            }
        });
        messageHeaders.forEach(headers::putIfAbsent);
        // Others use this name too, for text such as "1.0".
        Object version = attributes.get("dataversion");
        if (version != null && !VERSION.matcher(version.toString()).matches()) {
            headers.put("dataversion", version);
            version = null;
        }
        Map<String, @Nullable Object> fields = new HashMap<>(Map.of("headers", headers, "payload", data));
        fields.put("eventId", id(attributes, ours));
        fields.put("eventType", attributes.get("type"));
        fields.put("timestamp", attributes.get("time"));
        fields.put("destination", attributes.get("destination"));
        fields.put("key", attributes.get("partitionkey"));
        fields.put("compactionKey", attributes.get("compactionkey"));
        fields.put("version", version);
        if (!isJson(attributes.get("datacontenttype"))) {
            fields.put("contentType", attributes.get("datacontenttype"));
        }
        return fields;
    }

    /** An id need only be unique within its source, and receipts would take two sources' event 1 for one event. */
    private static @Nullable Object id(Map<String, ? extends @Nullable Object> attributes, boolean ours) {
        Object id = attributes.get("id");
        if (id == null || id.toString().isBlank()) {
            return null;
        }
        return ours ? id : Objects.toString(attributes.get("source"), "") + "#" + id;
    }

    private static String sourceOf(Map<String, ?> headers) {
        return "/"
                + URLEncoder.encode(Objects.toString(headers.get(EventHeaders.SENDER), "eda"), UTF_8)
                        .replace("+", "%20");
    }

    private static Map<String, Object> otherHeaders(String json) {
        try {
            Map<String, Object> headers = JSON.readerForMapOf(Object.class).readValue(json);
            return Objects.requireNonNullElse(headers, Map.of());
        } catch (JacksonException e) {
            throw new EventSerializationException("Not an event envelope: '" + OTHER_HEADERS + "' isn't a JSON object");
        }
    }

    static boolean isJson(@Nullable Object contentType) {
        return contentType == null
                || contentType.toString().toLowerCase(Locale.ROOT).matches("[^;]*[/+]json\\s*(;.*)?");
    }
}
