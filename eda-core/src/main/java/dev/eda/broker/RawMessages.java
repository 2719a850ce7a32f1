package dev.eda.broker;

import dev.eda.EventEnvelope;
import dev.eda.EventSerializationException;
import dev.eda.JsonCodec;
import dev.eda.MessageKey;
import dev.eda.Payload;
import dev.eda.codec.JsonEventSerializer;
import dev.eda.codec.JsonText;
import dev.eda.transport.Destination;
import dev.eda.transport.OutboundMessage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Plain JSON, whose payload, type, id and key are wherever the destination's settings say. */
final class RawMessages {

    private static final JsonMapper JSON = JsonMapper.shared();

    /** A body and the payload in it, which are the same without a payload field. */
    private record Content(Payload body, @Nullable String payloadField, Payload payload) {

        /** Paths start at the body, and also lead into a payload that is JSON in a string. */
        @Nullable
        Object find(String path) {
            Object value = body.find(path);
            return value == null && payloadField != null && path.startsWith(payloadField + ".")
                    ? payload.find(path.substring(payloadField.length() + 1))
                    : value;
        }
    }

    private RawMessages() {}

    /** Returns null unless the destination carries plain JSON. */
    static Destination.@Nullable Raw settingsIn(Destination settings) {
        Destination.Foreign foreign = settings.foreign();
        return foreign == null || settings.format() != null ? null : foreign.raw();
    }

    /** Returns the fields of an envelope. */
    static Map<String, @Nullable Object> read(
            Destination.Raw raw, Map<String, String> headers, byte[] body, JsonEventSerializer json) {
        Content content = contentOf(json.payloadOf(body), raw.payloadField(), json);
        String type = find(raw.type(), headers, JsonText::unquote, content::find);
        if (type == null) {
            throw new EventSerializationException(
                    "The message has no type where the destination's type-header or type-field says, and the destination has no constant type");
        }
        Map<String, @Nullable Object> fields = new HashMap<>(
                Map.of("eventType", type.strip(), "headers", usable(headers), "payload", content.payload()));
        UnaryOperator<String> unquote = name -> ForeignNames.unquoted(name, headers);
        fields.put("eventId", find(raw.id(), headers, unquote, content::find));
        fields.put("key", find(raw.key(), headers, unquote, content::find));
        return fields;
    }

    private static Content contentOf(Payload body, @Nullable String payloadField, JsonEventSerializer json) {
        Payload payload = payloadField == null ? body : json.payloadAt(body, payloadField);
        if (payload == null) {
            throw new EventSerializationException(
                    "The message has no field '" + payloadField + "', which the destination's payload-field names");
        }
        return new Content(body, payloadField, payload);
    }

    private static Map<String, String> usable(Map<String, String> headers) {
        Map<String, String> usable = new LinkedHashMap<>();
        headers.forEach((name, value) -> usable.put(ForeignNames.fit(name), value));
        return usable;
    }

    static @Nullable String find(
            Destination.Source source,
            Map<String, String> headers,
            UnaryOperator<String> unquote,
            Function<String, @Nullable Object> fields) {
        String name = source.header();
        String value = name == null ? null : unquote.apply(headers.getOrDefault(name, inAnyCase(headers, name)));
        if (!StringUtils.hasText(value) && source.field() != null) {
            Object field = fields.apply(source.field());
            value = field == null || field instanceof Map || field instanceof List ? null : field.toString();
        }
        return StringUtils.hasText(value) ? value : source.constant();
    }

    private static String inAnyCase(Map<String, String> headers, String name) {
        return headers.entrySet().stream()
                .filter(header -> header.getKey().equalsIgnoreCase(name))
                .map(Map.Entry::getValue)
                .findFirst()
                .orElse("");
    }

    static Map<String, String> headers(Destination.Raw raw, EventEnvelope event) {
        Map<String, String> headers = CompressedMessages.withoutEncoding(event.headers());
        headers.putIfAbsent(OutboundMessage.CONTENT_TYPE, "application/json");
        putNames(raw, event, headers);
        return headers;
    }

    /** Writes the type, the id and the key to the headers that the settings name for them. */
    static void putNames(Destination.Raw raw, EventEnvelope event, Map<String, String> headers) {
        values(raw, event).forEach(value -> {
            if (value.getKey().header() != null) {
                headers.put(value.getKey().header(), value.getValue());
            }
        });
    }

    /** The payload, in its field if it has one, with those of the configured fields added that it lacks. */
    static byte[] body(Destination.Raw raw, EventEnvelope event) {
        ObjectNode tree = null;
        Payload body = event.rawPayload();
        if (!body.isJson()) {
            throw new EventSerializationException(
                    "Can't publish " + event + ": the raw format is JSON, and its payload is " + event.contentType());
        }
        if (raw.payloadField() != null) {
            tree = JSON.createObjectNode();
            put(tree, raw.payloadField(), JSON.valueToTree(event.payload()));
            body = Payload.of(JSON.writeValueAsBytes(tree), new JsonCodec(JSON));
        }
        for (Map.Entry<Destination.Source, String> value : values(raw, event)) {
            String field = value.getKey().field();
            if (field != null && body.find(field) == null) {
                tree = tree != null ? tree : JSON.valueToTree(event.payload());
                put(tree, field, tree.stringNode(value.getValue()));
            }
        }
        return tree == null ? body.toJson() : JSON.writeValueAsBytes(tree);
    }

    private static void put(ObjectNode tree, String dottedPath, JsonNode value) {
        List<String> steps = List.of(dottedPath.split("\\.", -1));
        ObjectNode parent = tree;
        for (String step : steps.subList(0, steps.size() - 1)) {
            parent = parent.get(step) instanceof ObjectNode inner ? inner : parent.withObjectProperty(step);
        }
        parent.set(steps.get(steps.size() - 1), value);
    }

    private static List<Map.Entry<Destination.Source, String>> values(Destination.Raw raw, EventEnvelope event) {
        List<Map.Entry<Destination.Source, String>> values = new ArrayList<>(
                List.of(Map.entry(raw.type(), event.eventType()), Map.entry(raw.id(), event.eventId())));
        MessageKey key = event.key();
        if (key != null) {
            values.add(Map.entry(raw.key(), key.partitionKey()));
        }
        return values;
    }
}
