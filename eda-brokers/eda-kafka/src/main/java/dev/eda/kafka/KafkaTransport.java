package dev.eda.kafka;

import dev.eda.transport.Assignments;
import dev.eda.transport.Capabilities;
import dev.eda.transport.DeadLetterStorage;
import dev.eda.transport.Destination;
import dev.eda.transport.GroupAdmin;
import dev.eda.transport.History;
import dev.eda.transport.Membership;
import dev.eda.transport.OutboundMessage;
import dev.eda.transport.Provisioning;
import dev.eda.transport.Receiver;
import dev.eda.transport.ReceiverSpec;
import dev.eda.transport.SendFailure;
import dev.eda.transport.Topic;
import dev.eda.transport.TopicResolver;
import dev.eda.transport.Transport;
import dev.eda.transport.TransportContext;
import dev.eda.workers.Problem;
import dev.eda.workers.Workers;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.UnsupportedVersionException;

/** A topic for each destination, and a consumer group for each group. */
final class KafkaTransport implements Transport, Provisioning, GroupAdmin {

    /** This is much shorter than the week after which a broker's default retention deletes records. */
    private static final Duration CHECK_RETENTION_EVERY = Duration.ofHours(1);

    private final TopicResolver topics;
    private final String prefix;
    private final Workers workers;
    private final KafkaSettings settings;
    private final KafkaCluster cluster;
    private final KafkaSender sender;
    private final CompactedTopicBrowser browser;
    private final OffsetBackup backup;
    private final Map<String, Topic> maintained = new ConcurrentHashMap<>();
    private final Map<Membership, GroupState> groups = new ConcurrentHashMap<>();
    private final Map<String, Boolean> compacted = new ConcurrentHashMap<>();
    private volatile Instant retentionCheckedAt;

    KafkaTransport(TransportContext context, TopicResolver topics, KafkaSettings settings) {
        this.topics = topics;
        this.workers = context.workers();
        this.prefix = context.namespace() + ".";
        this.settings = settings;
        this.cluster = new KafkaCluster(settings, workers);
        this.sender = new KafkaSender(settings);
        this.browser = new CompactedTopicBrowser(cluster, sender);
        this.backup = new OffsetBackup(context, cluster, sender, browser);

        this.retentionCheckedAt = workers.clock().now();
    }

    @Override
    public Capabilities capabilities() {
        return new Capabilities(settings.maxBodySize(), true);
    }

    @Override
    public Set<String> destinations() {
        return cluster.topicNames().stream()
                .filter(name -> name.startsWith(prefix))
                .map(name -> name.substring(prefix.length()))
                .collect(Collectors.toSet());
    }

    /**
     * Also checks retention. If a topic is deleted, the broker may create it again with its default retention, and no
     * send fails to show that.
     */
    @Override
    public void ping() {
        cluster.nodes();
        if (workers.clock().now().isAfter(retentionCheckedAt.plus(CHECK_RETENTION_EVERY))) {
            retentionCheckedAt = workers.clock().now();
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
            Map<TopicPartition, Long> start = membership.broadcast()
                    ? endsOrBeginnings(topic, atEnd)
                    : startGroup(topic, membership.group(), atEnd);
            start.forEach(stateOf(membership).startingPoints()::putIfAbsent);
        }
    }

    /** A group's first offsets are committed at once, so that it can tell what it has missed even if it stops before reading. */
    private Map<TopicPartition, Long> startGroup(Topic topic, String group, boolean atEnd) {
        Map<TopicPartition, Long> forgotten = backup.find(group, List.of(topic));
        boolean skips = atEnd && forgotten.isEmpty();
        Map<TopicPartition, Long> start = endsOrBeginnings(topic, skips);
        start.putAll(forgotten);
        if (skips) {
            backup.save(group, start);
        }
        cluster.commitIfEmpty(prefix + group, start);
        return start;
    }

    private Map<TopicPartition, Long> endsOrBeginnings(Topic topic, boolean end) {
        return cluster.offsets(List.of(topic), end ? OffsetSpec.latest() : OffsetSpec.earliest());
    }

    @Override
    public List<SendFailure> send(List<OutboundMessage> batch) {
        return sender.send(batch);
    }

    @Override
    public Receiver open(ReceiverSpec spec, Assignments assignments) {
        GroupState state = stateOf(spec.membership());
        return spec.membership().broadcast()
                ? new KafkaBroadcastReceiver(cluster, state, spec, assignments)
                : new KafkaGroupReceiver(cluster, state, backup, spec, assignments);
    }

    private GroupState stateOf(Membership membership) {
        return groups.computeIfAbsent(membership, unused -> new GroupState(membership, prefix));
    }

    @Override
    public long unread(Topic topic, String group) {
        Map<TopicPartition, Long> committed = cluster.committed(prefix + group);
        return cluster.endOffsets(List.of(topic)).entrySet().stream()
                .mapToLong(end -> Math.max(0, end.getValue() - committed.getOrDefault(end.getKey(), end.getValue())))
                .sum();
    }

    @Override
    public boolean isReading(String group) {
        return cluster.hasMembers(prefix + group);
    }

    @Override
    public void retire(String group) {
        backup.delete(group);
        cluster.deleteGroup(prefix + group);
    }

    @Override
    public Optional<History> history() {
        return Optional.of(new KafkaHistory(topics, prefix, cluster, backup));
    }

    /**
     * The answer is fetched at the first send and no earlier, since a topic that is still empty can be changed to a
     * compacted one.
     */
    @Override
    public boolean compacts(Topic topic) {
        Boolean known = compacted.get(topic.name());
        if (known == null) {
            try {
                known = cluster.retentionKind(topic) == History.RetentionKind.COMPACTED;
            } catch (TopicAuthorizationException | UnsupportedVersionException | InvalidRequestException e) {
                // An account may be allowed to write to a topic and not to see its settings, and a service may lack the
                // call.
                known = Destination.COMPACT.equals(topic.retention());
            }
            compacted.put(topic.name(), known);
        }
        return known;
    }

    @Override
    public Optional<DeadLetterStorage> deadLetterStorage() {
        return Optional.of(browser);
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
