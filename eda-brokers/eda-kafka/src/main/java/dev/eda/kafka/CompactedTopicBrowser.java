package dev.eda.kafka;

import dev.eda.transport.DeadLetterStorage;
import dev.eda.transport.InboundMessage;
import dev.eda.transport.OutboundMessage;
import dev.eda.transport.Topic;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Reads a compacted topic as a store of messages by key. Only a key's last record counts and a tombstone removes it, so
 * the topic is read twice: to find the live records, and to show them.
 */
record CompactedTopicBrowser(KafkaCluster cluster, KafkaSender sender) implements DeadLetterStorage {

    private static final Duration FETCH_TIMEOUT = Duration.ofSeconds(10);

    @Override
    public void browse(Topic topic, Function<InboundMessage, Verdict> visitor) {
        List<TopicPartition> partitions = KafkaCluster.partitions(
                        topic.withPartitions(cluster.partitionsOf(topic.name())))
                .toList();
        if (partitions.isEmpty()) {
            return;
        }
        KafkaConsumer<byte[], byte[]> consumer = cluster.newConsumer();
        try {
            Map<TopicPartition, Long> ends = consumer.endOffsets(partitions, FETCH_TIMEOUT);
            Map<@Nullable String, Long> present = new HashMap<>();
            scan(consumer, topic, ends, message -> {
                if (message.body() == null) {
                    present.remove(message.key());
                } else {
                    present.put(message.key(), message.position());
                }
            });
            scan(consumer, topic, present.isEmpty() ? Map.of() : ends, message -> {
                if (present.remove(message.key(), message.position()) && visitor.apply(message) == Verdict.REMOVE) {
                    sender.sendOrThrow(List.of(new OutboundMessage(topic, 0, message.key(), Map.of(), null)));
                }
            });
        } finally {
            consumer.close(CloseOptions.timeout(Duration.ZERO));
        }
    }

    private static void scan(
            KafkaConsumer<byte[], byte[]> consumer,
            Topic topic,
            Map<TopicPartition, Long> ends,
            Consumer<InboundMessage> action) {
        ends.forEach((partition, end) -> {
            consumer.assign(List.of(partition));
            consumer.seekToBeginning(List.of(partition));
            for (long position = consumer.position(partition, FETCH_TIMEOUT); position < end; ) {
                for (ConsumerRecord<byte[], byte[]> record : consumer.poll(FETCH_TIMEOUT)) {
                    if (record.offset() < end) {
                        action.accept(KafkaRecords.read(topic, topic.partition(partition.partition()), record));
                    }
                }
                long before = position;
                position = consumer.position(partition, FETCH_TIMEOUT);
                if (position == before) {
                    throw new TimeoutException("Kafka doesn't hand out the records of " + partition);
                }
            }
        });
    }
}
