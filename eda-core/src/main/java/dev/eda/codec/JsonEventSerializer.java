package dev.eda.codec;

import dev.eda.EventEnvelope;
import dev.eda.EventSerializationException;
import dev.eda.EventSerializer;
import dev.eda.Payload;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.json.JsonMapper;

/**
 * The {@code json} wire format. The application's mapper shapes only the payload, which is spliced in and cut out
 * as bytes, so that it is bound once, to the type that a listener asks for.
 */
public final class JsonEventSerializer implements EventSerializer {

    private static final JsonMapper ENVELOPES = JsonMapper.builder()
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .disable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build();

    private static final byte[] EMPTY_OBJECT = {'{', '}'};

    private final JsonMapper payloads;

    public JsonEventSerializer(JsonMapper applicationMapper) {
        payloads = PayloadMappers.forReading(applicationMapper);
    }

    @Override
    public byte[] serialize(EventEnvelope envelope) {
        return JsonObjects.withField(
                withoutPayload(envelope), "payload", envelope.rawPayload().toJson());
    }

    private static byte[] withoutPayload(EventEnvelope envelope) {
        try {
            return ENVELOPES.writeValueAsBytes(envelope.metadata());
        } catch (JacksonException e) {
            throw new EventSerializationException("The headers of " + envelope + " can't be written as JSON", e);
        }
    }

    @Override
    public EventEnvelope deserialize(byte[] bytes) {
        Map<String, @Nullable Object> fields = new HashMap<>();
        try (JsonParser json = ENVELOPES.createParser(bytes)) {
            if (json.nextToken() != JsonToken.START_OBJECT) {
                throw new EventSerializationException("Not an event envelope: it isn't a JSON object");
            }
            for (String name = json.nextName(); name != null; name = json.nextName()) {
                json.nextToken();
                fields.put(name, name.equals("payload") ? payload(json, bytes) : value(json));
            }
            if (json.nextToken() != null) {
                throw new EventSerializationException("Not an event envelope: more follows the JSON object");
            }
        } catch (JacksonException e) {
            // Jackson's message quotes the text, which must stay out of the log.
            String where =
                    e.getLocation() == null ? "" : " at byte " + e.getLocation().getByteOffset();
            throw new EventSerializationException("Not an event envelope: malformed JSON" + where + " ("
                    + e.getClass().getSimpleName() + ")");
        }
        return EventEnvelope.fromMap(fields);
    }

    private @Nullable Object payload(JsonParser json, byte[] bytes) {
        if (json.currentToken() != JsonToken.START_OBJECT) {
            Object other = value(json);
            return List.of().equals(other) ? Payload.ofJson(EMPTY_OBJECT, payloads) : other;
        }
        int start = Math.toIntExact(json.currentTokenLocation().getByteOffset());
        if (start < 0) {
            throw new EventSerializationException("Not an event envelope: the JSON isn't in UTF-8");
        }
        json.skipChildren();
        int end = Math.toIntExact(json.currentTokenLocation().getByteOffset()) + 1;
        return Payload.ofJson(Arrays.copyOfRange(bytes, start, end), payloads);
    }

    /** Nearly everything is text or an object of text, which needs none of Jackson's binding. */
    private static @Nullable Object value(JsonParser json) {
        if (json.currentToken() != JsonToken.START_OBJECT) {
            return json.currentToken() == JsonToken.VALUE_STRING ? json.getString() : json.readValueAs(Object.class);
        }
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        for (String name = json.nextName(); name != null; name = json.nextName()) {
            json.nextToken();
            fields.put(name, value(json));
        }
        return fields;
    }
}
