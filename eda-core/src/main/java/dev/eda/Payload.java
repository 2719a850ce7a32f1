package dev.eda;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Type;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;
import org.springframework.util.ConcurrentReferenceHashMap;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.exc.InvalidDefinitionException;
import tools.jackson.databind.exc.MismatchedInputException;
import tools.jackson.databind.exc.ValueInstantiationException;
import tools.jackson.databind.json.JsonMapper;

/**
 * An event's payload, for serializers and providers; listeners read it through {@link EventEnvelope}. It is held in
 * the form in which it came, an object or JSON, and converted only on demand. Thread-safe.
 */
public final class Payload {

    static final Payload EMPTY = new Payload(null, Map.of(), null, Map.of());

    private record Binding(JsonMapper mapper, Type type) {}

    /** Jackson's own caches note every read in one queue, which the threads of a group contend for. */
    private static final Map<Binding, ObjectReader> READERS = new ConcurrentReferenceHashMap<>();

    /** Null until the payload is published and meets the application's Jackson settings. */
    private final @Nullable JsonMapper mapper;

    private final @Nullable Object value;
    private final byte @Nullable [] json;
    private @Nullable Map<String, Object> map;

    private Payload(
            @Nullable JsonMapper mapper,
            @Nullable Object value,
            byte @Nullable [] json,
            @Nullable Map<String, Object> map) {
        this.mapper = mapper;
        this.value = value;
        this.json = json;
        this.map = map;
    }

    static Payload draft(Object value) {
        Assert.notNull(value, "The payload must not be null");
        Map<String, Object> plain = JsonValues.copyIfPlain(value);
        return new Payload(null, plain != null ? plain : value, null, plain);
    }

    /**
     * Captures a payload as it is now. An object that can't change is kept as it is, and any other is written out.
     *
     * @throws EventSerializationException if it is written out and doesn't make a JSON object
     */
    public static Payload capture(Object value, JsonMapper mapper) {
        if (value instanceof Record && Immutables.isImmutable(value)) {
            return new Payload(mapper, value, null, null);
        }
        Payload given = value instanceof Payload payload ? payload : draft(value);
        if (given.mapper != null) {
            return given;
        }
        Object source = requireNonNull(given.value);
        if (source instanceof Record && Immutables.isImmutable(source)) {
            return new Payload(mapper, source, null, null);
        }
        return source == given.map
                ? new Payload(mapper, source, null, given.map)
                : ofJson(write(source, mapper), mapper);
    }

    /** The object that was given to the envelope's builder, or null once the payload has been captured. */
    public @Nullable Object uncaptured() {
        return mapper == null ? value : null;
    }

    /** Wraps a well-formed JSON object in UTF-8. The array must not be changed afterwards. */
    public static Payload ofJson(byte[] json, JsonMapper mapper) {
        return new Payload(mapper, null, json, null);
    }

    /** The payload as a JSON object in UTF-8, in an array of the caller's own. */
    public byte[] toJson() {
        return json != null ? json.clone() : json();
    }

    /**
     * Converts the payload.
     *
     * @throws EventSerializationException if it doesn't fit the type
     */
    public Object as(Type type) {
        // Only as its very class, since JSON couldn't be read as an interface that the object happens to implement.
        if (value != null && (type == value.getClass() || (type == Map.class && value instanceof Map))) {
            return value;
        }
        try {
            return readerFor(type).readValue(json());
        } catch (JacksonException e) {
            throw unfit("The payload", type, e);
        }
    }

    Map<String, Object> asMap() {
        Map<String, Object> known = map;
        if (known == null) {
            try {
                known = JsonValues.read(json());
            } catch (JacksonException e) {
                throw unfit("The payload", Map.class, e);
            }
            map = known;
        }
        return known;
    }

    /** The value at a path such as {@code lines.0.sku}, as JSON sees it, or null. */
    public @Nullable Object find(String dottedPath) {
        Object node = asMap();
        for (String step : dottedPath.split("\\.", -1)) {
            node = node == null ? null : child(node, step);
        }
        return node;
    }

    <T> T at(String dottedPath, Class<T> type) {
        Object node = find(dottedPath);
        if (node == null) {
            throw new EventSerializationException("The payload has no value at '" + dottedPath + "'");
        }
        try {
            return mapper().readValue(JsonValues.MAPPER.writeValueAsBytes(node), type);
        } catch (JacksonException e) {
            throw unfit("The payload's '" + dottedPath + "'", type, e);
        }
    }

    private static @Nullable Object child(Object node, String step) {
        if (node instanceof List<?> list && step.matches("\\d{1,9}")) {
            int index = Integer.parseInt(step);
            return index < list.size() ? list.get(index) : null;
        }
        return node instanceof Map<?, ?> fields ? fields.get(step) : null;
    }

    private ObjectReader readerFor(Type type) {
        Binding binding = new Binding(mapper(), type);
        ObjectReader reader = READERS.get(binding);
        if (reader == null) {
            reader = mapper().readerFor(mapper().constructType(type));
            READERS.put(binding, reader);
        }
        return reader;
    }

    private JsonMapper mapper() {
        return mapper != null ? mapper : JsonValues.MAPPER;
    }

    private byte[] json() {
        return json != null ? json : write(requireNonNull(value), mapper());
    }

    private static byte[] write(Object value, JsonMapper mapper) {
        String what = "A payload of " + value.getClass().getName();
        byte[] json;
        try {
            json = mapper.writeValueAsBytes(value);
        } catch (JacksonException e) {
            throw new EventSerializationException(
                    what + " can't be written as JSON" + placeOf(e) + ": " + e.getOriginalMessage(), e);
        }
        if (json.length == 0 || json[0] != '{') {
            throw new EventSerializationException(what + " isn't a JSON object. Wrap it in a record or a map.");
        }
        return json;
    }

    /** Jackson's messages quote the offending value, and payloads must stay out of the log; so name only the place. */
    private static EventSerializationException unfit(String what, Type type, JacksonException e) {
        String message = what + " can't be read as " + type.getTypeName() + placeOf(e) + ": ";
        if (e instanceof InvalidDefinitionException) {
            return new EventSerializationException(message + e.getOriginalMessage());
        }
        if (e instanceof ValueInstantiationException) {
            return new EventSerializationException(message + "the constructor refused it", e.getCause());
        }
        if (e instanceof MismatchedInputException mismatch && mismatch.getTargetType() != null) {
            return new EventSerializationException(
                    message + "expected " + mismatch.getTargetType().getSimpleName());
        }
        return new EventSerializationException(message + e.getClass().getSimpleName());
    }

    /** A cycle makes a path of hundreds of steps, of which the first show it. */
    private static String placeOf(JacksonException e) {
        String path = e.getPath().stream()
                .limit(12)
                .map(step -> step.getPropertyName() != null ? step.getPropertyName() : String.valueOf(step.getIndex()))
                .collect(Collectors.joining("."));
        return path.isEmpty() ? "" : " at '" + path.replaceAll("\\p{Cntrl}", "?") + "'";
    }
}
