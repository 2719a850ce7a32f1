package dev.eda.privacy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What stands in JSON in the place of a personal value: <code>{"@encrypted":"1.null.KEYS.MESSAGE"}</code>. It says all that is needed
 * to read it, so it can be moved and copied. It is an object so that no user's text is taken for one, and so that an application
 * which expects the value there fails, and doesn't use the ciphertext.
 *
 * @param keyIds all the keys that reading it needs
 * @param message in URL-safe Base64
 */
public record EncryptedValue(Empty empty, List<String> keyIds, String message) {

    public static final String FIELD = "@encrypted";

    /** A quote inside a JSON string is escaped, so this matches only whole objects, and the JSON needn't be parsed. */
    private static final Pattern IN_JSON = Pattern.compile("\\{\\s*+\"" + FIELD
            + "\"\\s*+:\\s*+\"1\\.(null|list|map|text|zero|nul|no)\\.([\\w,-]{22,}+)\\.([\\w-]++)\"\\s*+}");

    /** What the value reads as once it is forgotten. The names are part of the stored format. */
    public enum Empty {
        NULL("null"),
        LIST("[]"),
        MAP("{}"),
        TEXT("\"\""),
        ZERO("0"),
        NUL("\"\\u0000\""),
        NO("false");

        private final String json;

        Empty(String json) {
            this.json = json;
        }

        byte[] toJson() {
            return json.getBytes(UTF_8);
        }
    }

    /** The JSON with all personal values null or empty, as if their subjects had been forgotten. It needs no key. */
    public static byte[] withoutAny(byte[] json) {
        return replaceAll(json, value -> value.empty().toJson());
    }

    public static boolean isIn(byte[] json) {
        String text = new String(json, ISO_8859_1);
        return text.contains(FIELD) && IN_JSON.matcher(text).find();
    }

    /** Nothing unless the whole of the JSON is one. */
    public static Optional<EncryptedValue> parse(byte[] json) {
        Matcher whole = IN_JSON.matcher(new String(json, ISO_8859_1));
        return whole.matches() ? Optional.of(of(whole)) : Optional.empty();
    }

    /** Those that aren't inside another. */
    static List<EncryptedValue> allIn(byte[] json) {
        String text = new String(json, ISO_8859_1);
        return text.contains(FIELD)
                ? IN_JSON.matcher(text).results().map(EncryptedValue::of).toList()
                : List.of();
    }

    static byte[] replaceAll(byte[] json, Function<EncryptedValue, byte[]> replacement) {
        // In this charset a character's index is its byte's.
        String text = new String(json, ISO_8859_1);
        if (!text.contains(FIELD)) {
            return json;
        }
        ByteArrayOutputStream result = new ByteArrayOutputStream(json.length);
        int from = 0;
        for (Matcher found = IN_JSON.matcher(text); found.find(); from = found.end()) {
            result.write(json, from, found.start() - from);
            result.writeBytes(replacement.apply(of(found)));
        }
        result.write(json, from, json.length - from);
        return result.toByteArray();
    }

    private static EncryptedValue of(MatchResult found) {
        return new EncryptedValue(
                Empty.valueOf(found.group(1).toUpperCase(Locale.ROOT)),
                List.of(found.group(2).split(",", -1)),
                found.group(3));
    }

    /** All that comes before the message, which the encryption authenticates too. */
    static String label(Empty empty, List<String> keyIds) {
        return "1." + empty.name().toLowerCase(Locale.ROOT) + "." + String.join(",", keyIds) + ".";
    }

    /** The value of its one field. */
    public String text() {
        return label(empty, keyIds) + message;
    }

    public byte[] toJson() {
        return ("{\"" + FIELD + "\":\"" + text() + "\"}").getBytes(UTF_8);
    }
}
