package dev.eda.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A message in Confluent's framing.
 *
 * @param id the schema's number or GUID
 * @param afterId where Protobuf has its message indexes. Unless the id is in a header, this is the payload's own buffer.
 */
public record Frame(Object id, ByteBuffer afterId, ByteBuffer payload) {

    private static final String HEADER = "__value_schema_id";

    /** Returns null if the message isn't framed. No bare Protobuf message starts as a frame does, since no field is number 0. */
    static @Nullable Frame of(byte[] body, Map<String, String> headers) {
        ByteBuffer payload = ByteBuffer.wrap(body);
        String header = headers.get(HEADER);
        ByteBuffer prefix = header == null ? payload : ByteBuffer.wrap(bytesOf(header));
        int magic = prefix.hasRemaining() ? prefix.get() : -1;
        if (magic == 0 && prefix.remaining() >= Integer.BYTES) {
            return new Frame(prefix.getInt(), prefix, payload);
        }
        if (magic == 1 && prefix.remaining() >= 2 * Long.BYTES) {
            return new Frame(new UUID(prefix.getLong(), prefix.getLong()), prefix, payload);
        }
        return null;
    }

    /** Undoes {@link dev.eda.transport.InboundMessage#text}. */
    private static byte[] bytesOf(String header) {
        return header.startsWith("0x") ? HexFormat.of().parseHex(header.substring(2)) : header.getBytes(UTF_8);
    }

    static byte[] write(int id, byte[] afterId, byte[] payload) {
        return ByteBuffer.allocate(1 + Integer.BYTES + afterId.length + payload.length)
                .put((byte) 0)
                .putInt(id)
                .put(afterId)
                .put(payload)
                .array();
    }
}
