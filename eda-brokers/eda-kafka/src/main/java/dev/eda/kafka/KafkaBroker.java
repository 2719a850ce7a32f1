package dev.eda.kafka;

import static java.util.Objects.requireNonNull;

import dev.eda.spi.Assignments;
import dev.eda.spi.Destination;
import dev.eda.spi.EngineClock;
import dev.eda.spi.History;
import dev.eda.spi.Membership;
import dev.eda.spi.Problem;
import dev.eda.spi.ProviderContext;
import dev.eda.spi.Unsent;
import dev.eda.spi.broker.Archive;
import dev.eda.spi.broker.Broker;
import dev.eda.spi.broker.InboundMessage;
import dev.eda.spi.broker.OutboundMessage;
import dev.eda.spi.broker.Reader;
import dev.eda.spi.broker.Topic;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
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

    /** Far within the week after which a broker's defaults delete. */
    private static final Duration CHECK_RETENTION_EVERY = Duration.ofHours(1);

    private final String prefix;
    private final EngineClock clock;
    private final KafkaSettings settings;
    private final KafkaCluster cluster;
    private final KafkaSender sender;
    private final CompactedTopicBrowser browser;
    private final OffsetBackup backup;
    private final Map<String, Topic> maintained = new ConcurrentHashMap<>();
    private final Map<Membership, GroupState> groups = new ConcurrentHashMap<>();
    private final Map<String, Boolean> compacted = new ConcurrentHashMap<>();
    private volatile Instant retentionCheckedAt;

    KafkaBroker(ProviderContext context, KafkaSettings settings) {
        this.prefix = context.namespace() + ".";
        this.settings = settings;
        this.cluster = new KafkaCluster(settings);
        this.sender = new KafkaSender(settings);
        this.browser = new CompactedTopicBrowser(settings, cluster, sender);
        this.backup = new OffsetBackup(context, cluster, sender, browser);
        this.clock = context.clock();
        this.retentionCheckedAt = clock.now();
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

    /** No send fails if a topic is deleted and the broker creates it again for the producer, so that is looked for here. */
    @Override
    public void ping() {
        cluster.nodes();
        if (clock.now().isAfter(retentionCheckedAt.plus(CHECK_RETENTION_EVERY))) {
            retentionCheckedAt = clock.now();
            maintained.values().forEach(cluster::stopDefaultExpiry);
        }
    }

    @Override
    public boolean hasJoined(Topic topic, String group) {
        return cluster.committed(prefix + group).keySet().stream()
                .anyMatch(partition -> partition.topic().equals(topic.name()));
    }

    @Override
    public int prepare(Topic topic, boolean create) {
        compacted.remove(topic.name());
        if (create) {
            maintained.put(topic.name(), topic);
        }
        return cluster.prepare(topic, create);
    }

    @Override
    public String requirements(Topic topic) {
        return "the topic " + topic.name() + (topic.kind() == Topic.Kind.DEAD_LETTERS ? ", compacted," : "");
    }

    @Override
    public void join(Topic topic, Membership membership, boolean atEnd) {
        // A partition without an offset beside some that have one was added later, and is read whole.
        if (membership.broadcast() || !hasJoined(topic, membership.group())) {
            Map<TopicPartition, Long> start =
                    membership.broadcast() ? edge(topic, atEnd) : place(topic, membership.group(), atEnd);
            start.forEach(stateOf(membership).startingPoints()::putIfAbsent);
        }
    }

    /** A group's first offsets are committed at once, so that it can tell what it has missed even if it stops before reading. */
    private Map<TopicPartition, Long> place(Topic topic, String group, boolean atEnd) {
        Map<TopicPartition, Long> forgotten = backup.find(group, List.of(topic));
        boolean skips = atEnd && forgotten.isEmpty();
        Map<TopicPartition, Long> start = edge(topic, skips);
        start.putAll(forgotten);
        if (skips) {
            backup.save(group, start);
        }
        cluster.commitIfEmpty(prefix + group, start);
        return start;
    }

    private Map<TopicPartition, Long> edge(Topic topic, boolean end) {
        return cluster.offsets(List.of(topic), end ? OffsetSpec.latest() : OffsetSpec.earliest());
    }

    @Override
    public List<Unsent> send(List<OutboundMessage> batch) {
        return sender.send(batch);
    }

    @Override
    public boolean keepsOrderInBatch() {
        return true;
    }

    @Override
    public Reader read(Membership membership, Assignments assignments) {
        return membership.broadcast()
                ? new KafkaBroadcastReceiver(settings, cluster, stateOf(membership), assignments)
                : new KafkaGroupReceiver(
                        settings,
                        cluster,
                        prefix + membership.group(),
                        stateOf(membership),
                        offsets -> backup.save(membership.group(), offsets),
                        assignments);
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
        return Optional.of(new KafkaHistory(settings, cluster));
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
    public void retire(List<Topic> topics, String group) {
        backup.delete(group);
        cluster.deleteGroup(prefix + group);
    }

    @Override
    public void browse(Topic topic, Function<InboundMessage, Verdict> visitor) {
        browser.browse(topic, visitor);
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
