package dev.eda.kafka;

import static java.util.Objects.requireNonNull;

import dev.eda.transport.History;
import dev.eda.transport.InboundMessage;
import dev.eda.transport.Partition;
import dev.eda.transport.Received;
import dev.eda.transport.Topic;
import dev.eda.transport.TopicResolver;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.springframework.util.Assert;

/** Reads topics from given offsets, outside any consumer group. A position is the offset of the last record read. */
record KafkaHistory(TopicResolver resolver, String prefix, KafkaCluster cluster, OffsetBackup backup)
        implements History {

    @Override
    public RetentionKind retentionKind(String destination) {
        return resolver.find(destination).map(cluster::retentionKind).orElse(RetentionKind.FOR_A_WHILE);
    }

    @Override
    public Map<Partition, Span> spans(Set<String> destinations) {
        Map<Partition, Span> spans = new HashMap<>();
        destinations.forEach(destination -> addSpans(resolver.ready(destination), spans));
        return spans;
    }

    private void addSpans(Topic topic, Map<Partition, Span> spans) {
        Map<TopicPartition, Partition> partitions = partitionsOf(topic);
        List<Topic> present = List.of(topic.withPartitions(partitions.size()));
        // Compaction doesn't move the first offset. It needn't be reported either, since its minimum lag keeps it far
        // behind any end that a reader has seen.
        Map<TopicPartition, Long> firsts = cluster.offsets(present, OffsetSpec.earliest());

        cluster.endOffsets(present)
                .forEach((partition, end) -> spans.put(
                        requireNonNull(partitions.get(partition)),
                        new Span(requireNonNull(firsts.get(partition)) - 1, START, end - 1)));
    }

    @Override
    public void moveGroup(String group, Instant time) {
        List<Topic> topics = resolver.all();
        Map<TopicPartition, Long> ends = cluster.endOffsets(topics);
        Map<TopicPartition, Long> offsets =
                cluster.offsets(topics, OffsetSpec.forTimestamp(Math.max(0, time.toEpochMilli())));
        // A partition with nothing that recent has no offset for the time.
        offsets.replaceAll((partition, offset) -> offset < 0 ? requireNonNull(ends.get(partition)) : offset);
        Set<TopicPartition> places =
                new HashSet<>(cluster.committed(prefix + group).keySet());
        places.addAll(backup.find(group, topics).keySet());
        offsets.keySet().retainAll(places);
        Assert.state(
                offsets.isEmpty() || cluster.commitIfEmpty(prefix + group, offsets),
                "The consumer group has got a member meanwhile");
        backup.save(group, offsets);
    }

    @Override
    public boolean mayRepeat() {
        return true;
    }

    private Map<TopicPartition, Partition> partitionsOf(Topic topic) {
        TopicDescription found = cluster.describe(topic.name());
        return KafkaCluster.partitions(topic.withPartitions(found.partitions().size()))
                .collect(Collectors.toMap(
                        partition -> partition,
                        partition -> topic.partition(found.topicId().toString(), partition.partition())));
    }

    @Override
    public Tail open(Set<String> destinations, Map<Partition, Long> from) {
        List<Topic> topics = destinations.stream().map(resolver::ready).toList();
        Map<String, Topic> byName = topics.stream().collect(Collectors.toMap(Topic::name, topic -> topic));
        Map<TopicPartition, Partition> partitions = new HashMap<>();
        topics.forEach(topic -> partitions.putAll(partitionsOf(topic)));
        Map<Partition, Long> positions = new HashMap<>();
        KafkaConsumer<byte[], byte[]> consumer = cluster.newConsumer();
        consumer.assign(partitions.keySet());
        partitions.forEach((kafkas, partition) -> {
            long position = from.getOrDefault(partition, START);
            positions.put(partition, position);
            consumer.seek(kafkas, position + 1);
        });
        return new Tail() {
            @Override
            public List<Received> poll(Duration wait) {
                ConsumerRecords<byte[], byte[]> records = consumer.poll(wait);
                List<InboundMessage> batch = new ArrayList<>(records.count());
                for (TopicPartition kafkas : records.partitions()) {
                    Topic topic = requireNonNull(byName.get(kafkas.topic()));
                    Partition partition = requireNonNull(partitions.get(kafkas));
                    records.records(kafkas).forEach(record -> batch.add(KafkaRecords.read(topic, partition, record)));
                }
                // The next offsets also skip the markers of other producers' transactions.
                records.nextOffsets()
                        .forEach((kafkas, next) ->
                                positions.put(requireNonNull(partitions.get(kafkas)), next.offset() - 1));
                return resolver.decode(batch);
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
