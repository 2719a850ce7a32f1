package dev.eda.avro;

import dev.eda.registry.Json;
import dev.eda.registry.Misfit;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.LongFunction;
import org.apache.avro.LogicalType;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.io.Encoder;
import org.jspecify.annotations.Nullable;

/** Avro's logical types in JSON: decimals as numbers, and times in ISO-8601. Nothing is ever rounded. */
final class LogicalValues {

    private static final long NANOS = 1_000_000_000;

    /** About 960 digits, and Jackson reads 1,000. */
    private static final int MAX_DECIMAL_BYTES = 400;

    interface Writer {
        void write(@Nullable Object value, Encoder out) throws IOException;
    }

    record Codec(Unions.Kind kind, AvroReader.Step reader, Writer writer) {}

    private LogicalValues() {}

    /** Returns null for a schema whose values are those of its plain type. */
    static @Nullable Codec of(Schema schema) {
        LogicalType type = schema.getLogicalType();
        if (type instanceof LogicalTypes.Decimal decimal) {
            return decimal(schema, decimal);
        }
        return type == null
                ? null
                : switch (type.getName()) {
                    case "big-decimal" -> bigDecimal();
                    case "uuid" -> schema.getType() == Schema.Type.FIXED ? uuid() : null;
                    case "date" ->
                        counted(
                                Integer.SIZE,
                                LocalDate::ofEpochDay,
                                value -> Json.parse(value, LocalDate::parse, "an ISO-8601 date")
                                        .toEpochDay());
                    case "time-millis" -> time(Integer.SIZE, 1_000_000);
                    case "time-micros" -> time(Long.SIZE, 1_000);
                    case "timestamp-millis" -> timestamp(1_000_000);
                    case "timestamp-micros" -> timestamp(1_000);
                    case "timestamp-nanos" -> timestamp(1);
                    case "local-timestamp-millis" -> localTimestamp(1_000_000);
                    case "local-timestamp-micros" -> localTimestamp(1_000);
                    case "local-timestamp-nanos" -> localTimestamp(1);
                    default -> null;
                };
    }

    private static Codec decimal(Schema schema, LogicalTypes.Decimal type) {
        boolean fixed = schema.getType() == Schema.Type.FIXED;
        return new Codec(
                Unions.Kind.NUMBER,
                (in, out) ->
                        out.writeNumber(toDecimal(fixed ? in.fixed(schema.getFixedSize()) : in.bytes(), type.getScale())
                                .toString()),
                (value, out) -> {
                    BigDecimal given = Json.decimal(value);
                    BigDecimal scaled = given.setScale(type.getScale(), RoundingMode.DOWN);
                    if (scaled.compareTo(given) != 0 || scaled.precision() > type.getPrecision()) {
                        throw Misfit.expected("a decimal of up to " + type.getPrecision() + " digits, "
                                + type.getScale() + " of them after the point");
                    }
                    byte[] digits = scaled.unscaledValue().toByteArray();
                    if (fixed) {
                        byte[] sign = new byte[schema.getFixedSize() - digits.length];
                        Arrays.fill(sign, (byte) (scaled.signum() < 0 ? -1 : 0));
                        out.writeFixed(sign);
                        out.writeFixed(digits);
                    } else {
                        out.writeBytes(digits);
                    }
                });
    }

    private static Codec bigDecimal() {
        return new Codec(
                Unions.Kind.NUMBER,
                (in, out) -> {
                    AvroInput parts = new AvroInput(ByteBuffer.wrap(in.bytes()));
                    out.writeNumber(
                            toDecimal(parts.bytes(), parts.decoder.readInt()).toString());
                },
                (value, out) -> out.writeBytes(AvroWriter.bytesOf(parts -> {
                    BigDecimal number = Json.decimal(value);
                    parts.writeBytes(number.unscaledValue().toByteArray());
                    parts.writeInt(number.scale());
                })));
    }

    private static BigDecimal toDecimal(byte[] digits, int scale) {
        if (digits.length == 0 || digits.length > MAX_DECIMAL_BYTES) {
            throw Misfit.expected("a decimal of 1 to " + MAX_DECIMAL_BYTES + " bytes");
        }
        return new BigDecimal(new BigInteger(digits), scale);
    }

    private static Codec uuid() {
        return new Codec(
                Unions.Kind.TEXT,
                (in, out) -> {
                    ByteBuffer bits = ByteBuffer.wrap(in.fixed(16));
                    out.writeString(new UUID(bits.getLong(), bits.getLong()).toString());
                },
                (value, out) -> {
                    UUID id = Json.parse(value, UUID::fromString, "a UUID");
                    out.writeFixed(ByteBuffer.allocate(16)
                            .putLong(id.getMostSignificantBits())
                            .putLong(id.getLeastSignificantBits())
                            .array());
                });
    }

    private static Codec time(int bits, long unit) {
        return counted(
                bits,
                count -> LocalTime.ofNanoOfDay(Math.multiplyExact(count, unit)),
                value -> inUnits(
                        Json.parse(value, LocalTime::parse, "an ISO-8601 time of day")
                                .toNanoOfDay(),
                        unit));
    }

    private static Codec timestamp(long unit) {
        return counted(Long.SIZE, count -> instantAt(count, unit), value -> countOf(Json.instant(value), unit));
    }

    private static Codec localTimestamp(long unit) {
        return counted(
                Long.SIZE,
                count -> LocalDateTime.ofInstant(instantAt(count, unit), ZoneOffset.UTC),
                value -> countOf(
                        Json.parse(value, LocalDateTime::parse, "an ISO-8601 time without an offset")
                                .toInstant(ZoneOffset.UTC),
                        unit));
    }

    /** A time that Avro writes as a count of days or smaller units. An integer in the JSON is taken for that count. */
    private static Codec counted(int bits, LongFunction<Object> toTime, Function<@Nullable Object, Long> toCount) {
        return new Codec(
                Unions.Kind.TEXT,
                (in, out) ->
                        out.writeString(toTime.apply(bits == Long.SIZE ? in.decoder.readLong() : in.decoder.readInt())
                                .toString()),
                // Avro writes an int as it does a long of that value.
                (value, out) ->
                        out.writeLong(Json.integer(value instanceof Long ? value : toCount.apply(value), bits, true)));
    }

    private static Instant instantAt(long count, long unit) {
        return Instant.ofEpochSecond(Math.floorDiv(count, NANOS / unit), Math.floorMod(count, NANOS / unit) * unit);
    }

    private static long countOf(Instant time, long unit) {
        BigInteger count = BigInteger.valueOf(time.getEpochSecond())
                .multiply(BigInteger.valueOf(NANOS / unit))
                .add(BigInteger.valueOf(inUnits(time.getNano(), unit)));
        return Json.integer(count, Long.SIZE, true);
    }

    private static long inUnits(long nanos, long unit) {
        if (nanos % unit != 0) {
            throw Misfit.expected(
                    "a time in whole " + (unit == 1_000 ? "microseconds" : "milliseconds") + "; truncate it");
        }
        return nanos / unit;
    }
}
