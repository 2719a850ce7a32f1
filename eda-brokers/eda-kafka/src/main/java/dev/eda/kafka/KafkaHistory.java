package dev.eda.kafka;

import static java.util.Objects.requireNonNull;

import dev.eda.spi.History;
import dev.eda.spi.Partition;
import dev.eda.spi.broker.Archive;
import dev.eda.spi.broker.InboundMessage;
import dev.eda.spi.broker.Topic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;

/** Reads topics from given offsets, outside any consumer group. A position is the offset of the last record read. */
record KafkaHistory(KafkaSettings settings, KafkaCluster cluster) implements Archive {

    @Override
    public History.Keeping keeping(Topic topic) {
        return cluster.keeping(topic);
    }

    @Override
    public Map<Partition, History.Span> spans(Topic topic) {
        Map<TopicPartition, Partition> partitions = partitionsOf(topic);
        List<Topic> present = List.of(topic.withPartitions(partitions.size()));
        // Compaction leaves the first offset where it is. Its lag keeps it far behind any end that a reader has seen.
        Map<TopicPartition, Long> firsts = cluster.offsets(present, OffsetSpec.earliest());
        Map<Partition, History.Span> spans = new HashMap<>();
        cluster.endOffsets(present)
                .forEach((partition, end) -> spans.put(
                        requireNonNull(partitions.get(partition)),
                        new History.Span(requireNonNull(firsts.get(partition)) - 1, History.START, end - 1)));
        return spans;
    }

    private Map<TopicPartition, Partition> partitionsOf(Topic topic) {
        TopicDescription found = cluster.describe(topic.name());
        return KafkaCluster.partitions(topic.withPartitions(found.partitions().size()))
                .collect(Collectors.toMap(
                        partition -> partition,
                        partition -> topic.partition(found.topicId().toString(), partition.partition())));
    }

    @Override
    public History.Tail<InboundMessage> open(List<Topic> topics, Map<Partition, Long> from) {
        Map<String, Topic> byName = topics.stream().collect(Collectors.toMap(Topic::name, topic -> topic));
        Map<TopicPartition, Partition> partitions = new HashMap<>();
        topics.forEach(topic -> partitions.putAll(partitionsOf(topic)));
        Map<Partition, Long> positions = new HashMap<>();
        KafkaConsumer<byte[], byte[]> consumer = settings.newConsumer(null);
        consumer.assign(partitions.keySet());
        partitions.forEach((kafkas, partition) -> {
            long position = from.getOrDefault(partition, History.START);
            positions.put(partition, position);
            consumer.seek(kafkas, position + 1);
        });
        return new History.Tail<>() {
            @Override
            public List<InboundMessage> poll(Duration wait) {
                ConsumerRecords<byte[], byte[]> records = consumer.poll(wait);
                List<InboundMessage> batch = new ArrayList<>(records.count());
                for (TopicPartition kafkas : records.partitions()) {
                    Topic topic = requireNonNull(byName.get(kafkas.topic()));
                    Partition partition = requireNonNull(partitions.get(kafkas));
                    records.records(kafkas).forEach(record -> batch.add(KafkaRecords.read(topic, partition, record)));
                }
                // These also pass the markers of other people's transactions.
                records.nextOffsets()
                        .forEach((kafkas, next) ->
                                positions.put(requireNonNull(partitions.get(kafkas)), next.offset() - 1));
                return batch;
            }

            @Override
            public Map<Partition, Long> positions() {
                return positions;
            }

            @Override
            public void close() {
                consumer.close(CloseOptions.timeout(Duration.ZERO));
            }
        };
    }
}
