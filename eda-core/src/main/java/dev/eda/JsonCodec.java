package dev.eda;

import java.lang.reflect.Type;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.exc.InvalidDefinitionException;
import tools.jackson.databind.exc.MismatchedInputException;
import tools.jackson.databind.exc.ValueInstantiationException;
import tools.jackson.databind.json.JsonMapper;

/** The built-in codec, which writes whatever no {@link PayloadCodec} bean supports. */
@Internal
public final class JsonCodec implements PayloadCodec {

    public static final String CONTENT_TYPE = "application/json";

    /** For an envelope that hasn't met the application's Jackson settings, because it hasn't been published. */
    static final JsonCodec DEFAULT = new JsonCodec(JsonValues.MAPPER);

    private final JsonMapper mapper;

    /** Jackson's own caches note every read in one queue, which the threads of a group contend for. */
    private final Map<Type, ObjectReader> readers = new ConcurrentHashMap<>();

    private final Decryption decryption;

    /** Stands between stored JSON and its binding. */
    @FunctionalInterface
    @Internal
    public interface Decryption {
        Object read(byte[] json, Type type, Function<byte[], Object> bind);
    }

    public JsonCodec(JsonMapper mapper) {
        this(mapper, (json, type, bind) -> bind.apply(json));
    }

    public JsonCodec(JsonMapper mapper, Decryption decryption) {
        this.mapper = mapper;
        this.decryption = decryption;
    }

    @Override
    public String contentType() {
        return CONTENT_TYPE;
    }

    @Override
    public boolean supports(Class<?> type) {
        return true;
    }

    @Override
    public byte[] encode(Object payload) {
        byte[] json = write(payload);
        if (json.length == 0 || json[0] != '{') {
            throw new EventSerializationException("A payload of "
                    + payload.getClass().getName() + " isn't a JSON object. Wrap it in a record or a map.");
        }
        return json;
    }

    /** Writes any value, also one that isn't an object. */
    public byte[] write(Object value) {
        try {
            return mapper.writeValueAsBytes(value);
        } catch (JacksonException e) {
            if (e.getCause() instanceof KeyUnavailableException outage) {
                throw outage;
            }
            throw new EventSerializationException(
                    "A " + value.getClass().getName() + " can't be written as JSON" + placeOf(e) + ": "
                            + e.getOriginalMessage(),
                    e);
        }
    }

    @Override
    public Object decode(byte[] bytes, Type type) {
        return decryption.read(bytes, type, clear -> bind(clear, type));
    }

    private Object bind(byte[] bytes, Type type) {
        try {
            return readers.computeIfAbsent(type, unused -> mapper.readerFor(mapper.constructType(type)))
                    .readValue(bytes);
        } catch (JacksonException e) {
            throw unfit(type, e);
        }
    }

    /** Jackson's messages quote the offending value, and payloads must stay out of the log, so this names only the place. */
    private static EventSerializationException unfit(Type type, JacksonException e) {
        String message = "The payload can't be read as " + type.getTypeName() + placeOf(e) + ": ";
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
