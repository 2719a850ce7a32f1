package dev.eda.registry;

import static java.util.Objects.requireNonNull;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.util.JsonRecyclerPools;

/**
 * JSON as maps, lists and scalars. Jackson's trees won't do, since they lose either a decimal's digits or the sign of a zero.
 * The conversions throw a {@link Misfit}.
 */
public final class Json {

    /** A dead letter on Kafka has 8 MiB, and a few bytes of a binary format can stand for any amount of JSON. */
    private static final int MAX_BYTES = 7 << 20;

    private static final JsonFactory FACTORY = JsonFactory.builder()
            .recyclerPool(JsonRecyclerPools.threadLocalPool())
            .build();
    private static final Set<String> NOT_FINITE = Set.of("NaN", "Infinity", "-Infinity");

    /** A number with a point or an exponent, as it was written. Any other is a {@code Long} or a {@code BigInteger}. */
    public record Fraction(String text) {}

    public interface Writer {
        void writeTo(JsonGenerator json) throws IOException;
    }

    private Json() {}

    /** Returns what the writer makes of a message of this size. */
    public static byte[] write(int sourceBytes, Writer writer) throws IOException {
        long limit = Math.max(MAX_BYTES, 2L * sourceBytes);
        ByteArrayOutputStream bytes = new ByteArrayOutputStream(sourceBytes + 64) {
            @Override
            public synchronized void write(byte[] more, int from, int length) {
                if (size() + (long) length > limit) {
                    throw new Misfit("as JSON it has over " + limit + " bytes");
                }
                super.write(more, from, length);
            }
        };
        JsonGenerator json = FACTORY.createGenerator(ObjectWriteContext.empty(), bytes);
        writer.writeTo(json);
        json.close();
        return bytes.toByteArray();
    }

    static @Nullable Object read(byte[] bytes) {
        try (JsonParser json = FACTORY.createParser(ObjectReadContext.empty(), bytes)) {
            json.nextToken();
            return read(json);
        }
    }

    /** Reads the value at which the parser stands. */
    public static @Nullable Object read(JsonParser json) {
        return switch (json.currentToken()) {
            case START_OBJECT -> {
                Map<String, @Nullable Object> fields = new LinkedHashMap<>();
                for (String name = json.nextName(); name != null; name = json.nextName()) {
                    json.nextToken();
                    fields.put(name, read(json));
                }
                yield fields;
            }
            case START_ARRAY -> {
                List<@Nullable Object> items = new ArrayList<>();
                while (json.nextToken() != JsonToken.END_ARRAY) {
                    items.add(read(json));
                }
                yield items;
            }
            case VALUE_NUMBER_INT ->
                json.getNumberType() == JsonParser.NumberType.BIG_INTEGER
                        ? json.getBigIntegerValue()
                        : (Object) json.getLongValue();
            case VALUE_NUMBER_FLOAT -> new Fraction(json.getString());
            case VALUE_TRUE, VALUE_FALSE -> json.getBooleanValue();
            case VALUE_NULL -> null;
            default -> json.getString();
        };
    }

    public static <T> T as(Class<T> type, @Nullable Object value, String kind) {
        if (!type.isInstance(value)) {
            throw Misfit.expected(kind);
        }
        return type.cast(requireNonNull(value));
    }

    public static byte[] bytes(@Nullable Object value) {
        try {
            return Base64.getDecoder().decode(as(String.class, value, "bytes, in Base64"));
        } catch (IllegalArgumentException e) {
            throw Misfit.expected("bytes, in Base64");
        }
    }

    /** It also takes a number in quotes, as many write 64-bit integers and money. */
    public static BigDecimal decimal(@Nullable Object value) {
        try {
            String text = textOf(value);
            // Arithmetic on a longer or larger one could take minutes.
            BigDecimal number = text.length() > 1_000 ? null : new BigDecimal(text);
            if (number != null && Math.abs((long) number.scale()) <= 2_000) {
                return number;
            }
            throw Misfit.expected("a number of up to 1,000 digits");
        } catch (NumberFormatException e) {
            throw Misfit.expected("a number");
        }
    }

    private static String textOf(@Nullable Object number) {
        return number instanceof Fraction fraction ? fraction.text() : String.valueOf(number);
    }

    /** Returns the number's bits. */
    public static long integer(@Nullable Object value, int bits, boolean signed) {
        if (value instanceof Long number && signed && (bits == Long.SIZE || number == number.intValue())) {
            return number;
        }
        BigDecimal number = decimal(value).stripTrailingZeros();
        BigInteger whole = number.toBigInteger();
        if (number.scale() > 0
                || (signed ? whole.bitLength() >= bits : whole.signum() < 0 || whole.bitLength() > bits)) {
            throw Misfit.expected((signed ? "a signed" : "an unsigned") + " integer of " + bits + " bits");
        }
        return whole.longValue();
    }

    /**
     * Returns a floating-point number of 32 or 64 bits.
     *
     * @param exact whether to refuse a number with more digits than that holds
     */
    public static double floating(@Nullable Object value, int bits, boolean exact) {
        if (value instanceof String text && NOT_FINITE.contains(text)) {
            return Double.parseDouble(text);
        }
        BigDecimal given = decimal(value);
        double number = bits == Float.SIZE ? Float.parseFloat(textOf(value)) : Double.parseDouble(textOf(value));
        if (Double.isInfinite(number) || (exact && !holds(number, bits, given, value instanceof Fraction))) {
            throw Misfit.expected("a number that " + bits + " bits of floating point hold");
        }
        return number;
    }

    /** A fraction such as 0.1 is never exact, and counts if it could be the printed form of a float or a double. */
    private static boolean holds(double number, int bits, BigDecimal given, boolean isFraction) {
        if (!isFraction || number == 0) {
            return new BigDecimal(number).compareTo(given) == 0;
        }
        int digits = given.stripTrailingZeros().precision();
        return (bits == Float.SIZE && digits <= 9) || (digits <= 18 && given.doubleValue() == number);
    }

    /** A float is written with all its digits, so that a reader of doubles gets the same number. */
    public static void writeFloating(JsonGenerator json, double number) {
        if (Double.isFinite(number)) {
            json.writeNumber(number);
        } else {
            json.writeString(Double.toString(number));
        }
    }

    public static <T> T parse(@Nullable Object value, Function<String, T> parser, String kind) {
        try {
            return parser.apply(as(String.class, value, kind));
        } catch (DateTimeException | IllegalArgumentException | ArithmeticException e) {
            throw Misfit.expected(kind);
        }
    }

    public static Instant instant(@Nullable Object value) {
        return parse(
                value,
                text -> DateTimeFormatter.ISO_DATE_TIME.parse(text, Instant::from),
                "an ISO-8601 time with an offset");
    }
}
