package dev.eda.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.eda.EventSerializationException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.TokenStreamLocation;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.util.JsonRecyclerPools;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.json.JsonMapper;

/** Reads the syntax of JSON. Its errors say where the fault is, and never quote the text, which must stay out of the log. */
public final class JsonText {

    static final JsonFactory FACTORY = JsonFactory.builder()
            // The default pool is one queue, which the threads of a group contend for.
            .recyclerPool(JsonRecyclerPools.threadLocalPool())
            .build();

    static final JsonMapper MAPPER = JsonMapper.builder(FACTORY)
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .disable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build();

    private static final Pattern OBJECT_OR_ARRAY = Pattern.compile("\\s*[{\\[]");

    private JsonText() {}

    /**
     * Decodes strictly. Jackson lets some invalid sequences pass, and finds others only when it reads their string.
     *
     * @throws EventSerializationException if the bytes aren't text in that charset
     */
    public static CharBuffer decode(byte[] body, Charset charset) {
        ByteBuffer bytes = ByteBuffer.wrap(body);
        try {
            return charset.newDecoder().decode(bytes);
        } catch (CharacterCodingException e) {
            throw new EventSerializationException(
                    "The body isn't valid " + charset.name() + " at byte " + bytes.position());
        }
    }

    /** The place at which the parser has failed, such as {@code line 2, column 7}. */
    public static String placeOf(JacksonException failure, JsonParser json) {
        TokenStreamLocation given = failure.getLocation();
        return place(given != null && given.getLineNr() > 0 ? given : json.currentLocation());
    }

    /** The place at which the parser's current token starts. */
    public static String placeOfToken(JsonParser json) {
        return place(json.currentTokenLocation());
    }

    private static String place(TokenStreamLocation location) {
        return "line " + location.getLineNr() + ", column " + location.getColumnNr();
    }

    /** The text of a JSON string, such as {@code "PLACED"} with its quotes. Any other value is returned as it is. */
    public static String unquote(String value) {
        if (!value.startsWith("\"")) {
            return value;
        }
        try {
            return parse(value.getBytes(UTF_8), "Not a string", JsonParser::getString);
        } catch (EventSerializationException notJson) {
            return value;
        }
    }

    /** The JSON in a string, if all of it is one object or array. Text such as {@code 42} may well be meant as text. */
    static Optional<byte[]> embeddedIn(String text) {
        if (!OBJECT_OR_ARRAY.matcher(text).lookingAt() || !UTF_8.newEncoder().canEncode(text)) {
            return Optional.empty();
        }
        byte[] bytes = text.getBytes(UTF_8);
        try {
            parse(bytes, "Not JSON", JsonParser::skipChildren);
            return Optional.of(bytes);
        } catch (EventSerializationException notJson) {
            return Optional.empty();
        }
    }

    /**
     * Has the reader read the one value that the bytes must hold, from its first token on.
     *
     * @param problem starts the message of any error
     */
    static <T extends @Nullable Object> T parse(byte[] bytes, String problem, Function<JsonParser, T> reader) {
        return parse(FACTORY, bytes, problem, reader);
    }

    static <T extends @Nullable Object> T parse(
            JsonFactory parsers, byte[] bytes, String problem, Function<JsonParser, T> reader) {
        try (JsonParser json = parsers.createParser(ObjectReadContext.empty(), bytes)) {
            try {
                if (json.nextToken() == null) {
                    throw new EventSerializationException(problem + ": it is empty");
                }
                T result = reader.apply(json);
                if (json.nextToken() != null) {
                    throw new EventSerializationException(
                            problem + ": more follows the JSON, at " + placeOfToken(json));
                }
                return result;
            } catch (JacksonException e) {
                throw new EventSerializationException(problem + ": malformed JSON at " + placeOf(e, json) + " ("
                        + e.getClass().getSimpleName() + ")");
            }
        } catch (JacksonException e) {
            throw new EventSerializationException(problem + ": it isn't in UTF-8");
        }
    }
}
