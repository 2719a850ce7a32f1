package dev.eda.redis;

import static java.util.Objects.requireNonNullElse;

import dev.eda.transport.InboundMessage;
import dev.eda.transport.OutboundMessage;
import dev.eda.transport.Partition;
import dev.eda.transport.Topic;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.springframework.data.redis.connection.stream.ByteRecord;
import tools.jackson.databind.json.JsonMapper;

/** Converts between stream entries and the engine's messages. One field has the body, and the others are headers. */
final class RedisEntries {

    private static final String BODY = "body";

    private RedisEntries() {}

    @SuppressWarnings("ArrayAsKeyOfSetOrMap") // The client takes such a map, and only iterates over it.
    static Map<byte[], byte[]> write(OutboundMessage message) {
        Map<byte[], byte[]> fields = new LinkedHashMap<>(8);
        message.headers().forEach((name, value) -> {
            if (!name.equals(BODY)) {
                fields.put(Redis.bytes(name), Redis.bytes(value));
            }
        });
        if (message.key() != null) {
            fields.put(Redis.bytes(OutboundMessage.KEY), Redis.bytes(message.key()));
        }
        fields.put(Redis.bytes(BODY), requireNonNullElse(message.body(), new byte[0]));
        return fields;
    }

    /** An entry without a body field is read as a JSON object of its fields. */
    static InboundMessage read(Topic topic, Partition partition, long position, String stream, ByteRecord entry) {
        String id = entry.getId().getValue();
        Map<String, String> headers = new HashMap<>(8);
        byte[] body = null;
        for (Map.Entry<byte[], byte[]> field : entry.getValue().entrySet()) {
            String name = Redis.text(field.getKey());
            if (name.equals(BODY)) {
                body = field.getValue();
            } else {
                headers.put(name, Redis.text(field.getValue()));
            }
        }
        body = body != null ? body : JsonMapper.shared().writeValueAsBytes(headers);
        return new InboundMessage(
                topic,
                partition,
                position,
                headers.get(OutboundMessage.KEY),
                headers,
                body.length == 0 ? null : body,
                timeOf(id),
                () -> stream + "/" + id);
    }

    /** An id starts with the time, unless its writer chose another, which may be any unsigned number. */
    private static Instant timeOf(String id) {
        return Instant.ofEpochMilli(Math.max(0, Long.parseUnsignedLong(id, 0, id.indexOf('-'), 10)));
    }
}
