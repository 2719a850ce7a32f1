package dev.eda.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.eda.transport.CompactionKeys;
import dev.eda.transport.InboundMessage;
import dev.eda.transport.OutboundMessage;
import dev.eda.transport.Partition;
import dev.eda.transport.Topic;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.utils.Utils;

/** Converts between Kafka's records and the engine's messages. Keys and header values are UTF-8. */
final class KafkaRecords {

    /** On a compacted topic, this separates the event's key from its slot. No key contains a control character. */
    private static final char SEPARATOR = '\u001F';

    private KafkaRecords() {}

    /** Kafka's default partitioner chooses the partition, so that other producers put a key into the same one. */
    static ProducerRecord<byte[], byte[]> write(OutboundMessage message) {
        String key = message.key();
        byte[] bytes = key == null ? null : key.getBytes(UTF_8);
        String slot = message.slot();
        Integer partition = null;
        if (slot != null && !slot.equals(CompactionKeys.TOMBSTONE)) {
            // Kafka compacts by the record's key, so the slot is added to that. The partition is still chosen by the
            // event's key alone.
            partition = bytes == null
                    ? null
                    : Utils.toPositive(Utils.murmur2(bytes)) % message.topic().partitions();
            bytes = (requireNonNullElse(key, "") + SEPARATOR + slot).getBytes(UTF_8);
        }
        ProducerRecord<byte[], byte[]> record =
                new ProducerRecord<>(message.topic().name(), partition, bytes, message.body());
        message.headers().forEach((name, value) -> record.headers().add(name, value.getBytes(UTF_8)));
        return record;
    }

    static InboundMessage read(Topic topic, Partition partition, ConsumerRecord<byte[], byte[]> record) {
        Map<String, String> headers = new HashMap<>(4);
        for (Header header : record.headers()) {
            if (header.value() != null) {
                headers.put(header.key(), InboundMessage.text(header.value()));
            }
        }
        return new InboundMessage(
                topic,
                partition,
                record.offset(),
                record.key() == null ? null : keyOf(topic, InboundMessage.text(record.key())),
                headers,
                record.value(),
                Instant.ofEpochMilli(Math.max(0, record.timestamp())),
                // The timestamp is included because a topic that is created again counts its offsets from 0.
                () -> record.topic() + "/" + record.partition() + "/" + record.offset() + "/" + record.timestamp());
    }

    private static String keyOf(Topic topic, String recordKey) {
        int end = topic.kind() == Topic.Kind.EVENTS ? recordKey.indexOf(SEPARATOR) : -1;
        return end < 0 ? recordKey : recordKey.substring(0, end);
    }
}
