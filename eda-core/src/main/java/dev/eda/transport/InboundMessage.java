package dev.eda.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Instant;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A message as a broker has it, whoever wrote it.
 *
 * @param partition from {@link Topic#partition(int)}
 * @param position is not negative, and rises within the partition for as long as it is assigned
 * @param body null for a tombstone
 * @param arrivedAt when the broker took it, or else now
 * @param place the id for a message that has none of its own. If possible it is the same on every delivery.
 */
@SuppressWarnings("ArrayRecordComponent") // Copying every body would double the cost of large events.
public record InboundMessage(
        Topic topic,
        Partition partition,
        long position,
        @Nullable String key,
        Map<String, String> headers,
        byte @Nullable [] body,
        Instant arrivedAt,
        Supplier<String> place) {

    /** A key or a header's value as text. Bytes that aren't UTF-8 become hexadecimal, so that no two values become one. */
    public static String text(byte[] bytes) {
        String text = new String(bytes, UTF_8);
        return text.indexOf('\uFFFD') < 0 || Arrays.equals(text.getBytes(UTF_8), bytes)
                ? text
                : "0x" + HexFormat.of().formatHex(bytes);
    }
}
