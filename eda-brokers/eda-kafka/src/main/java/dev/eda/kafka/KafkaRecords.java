package dev.eda.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.eda.spi.Partition;
import dev.eda.spi.broker.Fetched;
import dev.eda.spi.broker.Packet;
import dev.eda.spi.broker.Topic;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;

/** Between Kafka's records and the engine's. Keys and header values are UTF-8. */
final class KafkaRecords {

    private KafkaRecords() {}

    /** Kafka's own partitioner chooses, so that other people's producers agree on a key's partition. */
    static ProducerRecord<byte[], byte[]> write(Packet packet) {
        String key = packet.key();
        ProducerRecord<byte[], byte[]> record =
                new ProducerRecord<>(packet.topic().name(), key == null ? null : key.getBytes(UTF_8), packet.body());
        packet.headers().forEach((name, value) -> record.headers().add(name, value.getBytes(UTF_8)));
        return record;
    }

    static Fetched read(Topic topic, Partition partition, ConsumerRecord<byte[], byte[]> record) {
        Map<String, String> headers = new HashMap<>(4);
        for (Header header : record.headers()) {
            if (header.value() != null) {
                headers.put(header.key(), Fetched.text(header.value()));
            }
        }
        return new Fetched(
                topic,
                partition,
                record.offset(),
                record.key() == null ? null : Fetched.text(record.key()),
                headers,
                record.value(),
                Instant.ofEpochMilli(Math.max(0, record.timestamp())),
                // With the time, because a topic that is created anew counts from 0 again.
                () -> record.topic() + "/" + record.partition() + "/" + record.offset() + "/" + record.timestamp());
    }
}
