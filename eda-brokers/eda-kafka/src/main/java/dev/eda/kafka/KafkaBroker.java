package dev.eda.kafka;

import static java.util.Objects.requireNonNull;

import dev.eda.spi.Assignments;
import dev.eda.spi.Destination;
import dev.eda.spi.History;
import dev.eda.spi.Membership;
import dev.eda.spi.Problem;
import dev.eda.spi.ProviderContext;
import dev.eda.spi.Unsent;
import dev.eda.spi.broker.Archive;
import dev.eda.spi.broker.Broker;
import dev.eda.spi.broker.Fetched;
import dev.eda.spi.broker.Packet;
import dev.eda.spi.broker.Reader;
import dev.eda.spi.broker.Topic;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.springframework.util.Assert;

/** A topic for each destination, and a consumer group for each group. */
final class KafkaBroker implements Broker {

    private final String prefix;
    private final KafkaSettings settings;
    private final KafkaCluster cluster;
    private final KafkaSender sender;
    private final Map<Membership, GroupState> groups = new ConcurrentHashMap<>();
    private final Map<String, Boolean> compacted = new ConcurrentHashMap<>();

    KafkaBroker(ProviderContext context, KafkaSettings settings) {
        this.prefix = context.namespace() + ".";
        this.settings = settings;
        this.cluster = new KafkaCluster(settings);
        this.sender = new KafkaSender(settings);
    }

    @Override
    public long maxBodySize() {
        return settings.maxBodySize();
    }

    @Override
    public Set<String> destinations() {
        return cluster.topicNames().stream()
                .filter(name -> name.startsWith(prefix))
                .map(name -> name.substring(prefix.length()))
                .collect(Collectors.toSet());
    }

    @Override
    public void ping() {
        cluster.nodes();
    }

    @Override
    public boolean hasJoined(Topic topic, String group) {
        return cluster.committed(prefix + group).keySet().stream()
                .anyMatch(partition -> partition.topic().equals(topic.name()));
    }

    @Override
    public int prepare(Topic topic, boolean create) {
        compacted.remove(topic.name());
        int partitions = cluster.partitionsOf(topic.name());
        if (create && partitions == 0) {
            return cluster.create(topic);
        }
        if (create && topic.retention() != null) {
            cluster.applyRetention(topic.withPartitions(partitions));
        }
        return partitions;
    }

    @Override
    public String requirements(Topic topic) {
        return "the topic " + topic.name() + (topic.kind() == Topic.Kind.SHELF ? ", compacted," : "");
    }

    /** A group's first offsets are committed at once, so that it can tell what it has missed even if it stops before reading. */
    @Override
    public void join(Topic topic, Membership membership, boolean atEnd) {
        Map<TopicPartition, Long> start =
                cluster.offsets(List.of(topic), atEnd ? OffsetSpec.latest() : OffsetSpec.earliest());
        if (!membership.broadcast()) {
            String groupId = prefix + membership.group();
            // A partition without an offset beside some that have one was added later, and is read whole.
            if (hasJoined(topic, membership.group())) {
                return;
            }
            cluster.commitIfEmpty(groupId, start);
        }
        start.forEach(stateOf(membership).startingPoints()::putIfAbsent);
    }

    @Override
    public List<Unsent> send(List<Packet> batch) {
        return sender.send(batch);
    }

    @Override
    public boolean keepsOrderInBatch() {
        return true;
    }

    @Override
    public Reader read(Membership membership, Assignments assignments) {
        return membership.broadcast()
                ? new KafkaBroadcastReader(settings, cluster, stateOf(membership), assignments)
                : new KafkaGroupReader(
                        settings, cluster, prefix + membership.group(), stateOf(membership), assignments);
    }

    private GroupState stateOf(Membership membership) {
        return groups.computeIfAbsent(membership, unused -> new GroupState(membership.group()));
    }

    @Override
    public long unread(Topic topic, String group) {
        Map<TopicPartition, Long> committed = cluster.committed(prefix + group);
        return cluster.endOffsets(List.of(topic)).entrySet().stream()
                .mapToLong(end -> Math.max(0, end.getValue() - committed.getOrDefault(end.getKey(), end.getValue())))
                .sum();
    }

    @Override
    public boolean isReading(List<Topic> topics, String group) {
        return cluster.hasMembers(prefix + group);
    }

    @Override
    public Optional<Archive> archive() {
        return Optional.of(new KafkaArchive(settings, cluster));
    }

    /** Asked at the first send and not before, since a topic that is still empty can be made a compacted one. */
    @Override
    public boolean compacts(Topic topic) {
        Boolean known = compacted.get(topic.name());
        if (known == null) {
            try {
                known = cluster.keeping(topic) == History.Keeping.COMPACTED;
            } catch (TopicAuthorizationException e) {
                // An account may be allowed to write to a topic, and not to see its settings.
                known = Destination.COMPACT.equals(topic.retention());
            }
            compacted.put(topic.name(), known);
        }
        return known;
    }

    @Override
    public void moveTo(List<Topic> topics, String group, Instant time) {
        Map<TopicPartition, Long> ends = cluster.endOffsets(topics);
        Map<TopicPartition, Long> offsets =
                cluster.offsets(topics, OffsetSpec.forTimestamp(Math.max(0, time.toEpochMilli())));
        // A partition with nothing that recent has no offset for the time.
        offsets.replaceAll((partition, offset) -> offset < 0 ? requireNonNull(ends.get(partition)) : offset);
        offsets.keySet().retainAll(cluster.committed(prefix + group).keySet());
        Assert.state(
                offsets.isEmpty() || cluster.commitIfEmpty(prefix + group, offsets),
                "The consumer group has got a member meanwhile");
    }

    @Override
    public void retire(List<Topic> topics, String group) {
        cluster.deleteGroup(prefix + group);
    }

    @Override
    public void browse(Topic shelf, Function<Fetched, Verdict> visitor) {
        int partitions = cluster.partitionsOf(shelf.name());
        if (partitions > 0) {
            new KafkaShelf(settings, sender).browse(shelf.withPartitions(partitions), visitor);
        }
    }

    @Override
    public List<Problem> problems() {
        return groups.values().stream().flatMap(GroupState::problems).toList();
    }

    @Override
    public void close() {
        try (cluster) {
            sender.close();
        }
    }
}
