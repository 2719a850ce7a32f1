package dev.eda.kafka;

import static java.util.Objects.requireNonNull;

import dev.eda.EdaConfigurationException;
import dev.eda.transport.Destination;
import dev.eda.transport.History;
import dev.eda.transport.Topic;
import dev.eda.workers.Workers;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownMemberIdException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.jspecify.annotations.Nullable;

/** Topics and offsets, through the admin client. Thread-safe. */
final class KafkaCluster implements AutoCloseable {

    private static final Log log = LogFactory.getLog(KafkaCluster.class);

    private static final int REPLICAS = 3;

    private final KafkaSettings settings;
    private final Workers workers;
    private @Nullable Admin admin;

    KafkaCluster(KafkaSettings settings, Workers workers) {
        this.workers = workers;
        this.settings = settings;
    }

    /** The client is created on first use, because its creation fails if a host name can't be resolved yet. */
    private synchronized Admin admin() {
        if (admin == null) {
            admin = settings.newAdmin();
        }
        return admin;
    }

    /** One without a group, which has to be given its partitions. */
    KafkaConsumer<byte[], byte[]> newConsumer() {
        return newConsumer(null, Duration.ZERO);
    }

    KafkaConsumer<byte[], byte[]> newConsumer(@Nullable String groupId, Duration longestAttempt) {
        return settings.newConsumer(groupId, longestAttempt);
    }

    Workers workers() {
        return workers;
    }

    /** Counts the brokers that are up. */
    int nodes() {
        return await(admin().describeCluster().nodes()).size();
    }

    /**
     * Counts the brokers that are down too. Otherwise a topic that is created during a restart would keep too few
     * replicas.
     */
    private int registeredNodes() {
        try {
            return await(admin().describeCluster(new DescribeClusterOptions().includeFencedBrokers(true))
                            .nodes())
                    .size();
        } catch (UnsupportedVersionException beforeKafka4) {
            return nodes();
        }
    }

    Set<String> topicNames() {
        return await(admin().listTopics().names());
    }

    /** Returns 0 for a topic that doesn't exist. */
    int partitionsOf(String name) {
        try {
            return describe(name).partitions().size();
        } catch (UnknownTopicOrPartitionException e) {
            return 0;
        }
    }

    TopicDescription describe(String name) {
        return await(requireNonNull(
                admin().describeTopics(List.of(name)).topicNameValues().get(name)));
    }

    /** Returns the partition count, or 0. */
    int prepare(Topic topic, boolean create) {
        int partitions = partitionsOf(topic.name());
        if (!create) {
            return partitions;
        }
        if (partitions == 0) {
            return create(topic);
        }
        if (topic.retention() == null) {
            stopDefaultExpiry(topic);
        } else {
            applyRetention(topic.withPartitions(partitions));
        }
        return partitions;
    }

    /** Returns how many partitions the topic has, which another instance may just have created. */
    private int create(Topic topic) {
        // By default a topic has one replica, so losing one broker would lose its events.
        int replicas = Math.min(REPLICAS, registeredNodes());
        if (replicas == 2) {
            log.warn("Kafka shows only two nodes, so " + topic.name()
                    + " gets two replicas, and needs only one to confirm a write");
        }
        Map<String, String> config = new HashMap<>(KafkaRetention.settingsFor(topic));
        config.put(TopicConfig.RETENTION_BYTES_CONFIG, "-1");
        config.putIfAbsent(TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_DELETE);
        config.put(TopicConfig.MIN_IN_SYNC_REPLICAS_CONFIG, replicas == REPLICAS ? "2" : "1");
        int size = topic.holdsDeadLetters()
                ? settings.maxDeadLetterSize()
                : settings.maxBodySize() + KafkaSettings.OVERHEAD;
        config.put(
                TopicConfig.MAX_MESSAGE_BYTES_CONFIG,
                Integer.toString(Math.max(size, KafkaSettings.USUAL_RECORD_LIMIT)));
        try {
            applyOrLess(
                    topic,
                    config,
                    accepted -> await(admin().createTopics(List.of(
                                    new NewTopic(topic.name(), topic.partitions(), (short) replicas).configs(accepted)))
                            .all()));
            return awaitKnown(topic.name());
        } catch (TopicExistsException e) {
            return awaitKnown(topic.name());
        } catch (InvalidTopicException | TopicAuthorizationException e) {
            throw new EdaConfigurationException(
                    "Kafka won't create the topic " + topic.name() + ": " + e.getMessage(),
                    "Create it yourself, or mend the cause.");
        }
    }

    /** Managed services refuse some settings, so those that EDA can do without are given up one by one. */
    private static void applyOrLess(Topic topic, Map<String, String> wanted, Consumer<Map<String, String>> apply) {
        String refusal = null;
        for (Map<String, String> config : KafkaRetention.withFallbacks(wanted)) {
            try {
                apply.accept(config);
                if (refusal != null) {
                    log.warn("Kafka has refused EDA's usual settings for " + topic.name() + " (" + refusal
                            + "), which has " + new TreeMap<>(config) + " instead");
                }
                return;
            } catch (PolicyViolationException | InvalidConfigurationException | InvalidRequestException e) {
                // Kafka's client counts these among the faults of configuration.
                if (e instanceof AuthorizationException
                        || e instanceof AuthenticationException
                        || e instanceof InvalidTopicException) {
                    throw e;
                }
                refusal = e.getMessage();
            }
        }
        throw new EdaConfigurationException(
                "Kafka won't give the topic " + topic.name() + " its settings: " + refusal,
                Destination.COMPACT.equals(topic.retention())
                        ? "Set eda.destinations." + topic.destination() + ".retention=forever, or create it yourself."
                        : "Create it yourself, or mend the cause.");
    }

    /** The controller knows of a new topic a moment before the brokers do. */
    private int awaitKnown(String name) {
        AtomicInteger partitions = new AtomicInteger();
        if (!workers.waitUntil(() -> partitions.addAndGet(partitionsOf(name)) > 0, Duration.ofSeconds(5))) {
            throw new UnknownTopicOrPartitionException(name + " exists, and the brokers don't know it yet");
        }
        return partitions.get();
    }

    History.RetentionKind retentionKind(Topic topic) {
        return KafkaRetention.retentionKind(configOf(topic));
    }

    private void applyRetention(Topic topic) {
        alter(
                topic,
                KafkaRetention.changesFor(
                        topic,
                        configOf(topic),
                        () -> endOffsets(List.of(topic)).values().stream().allMatch(end -> end == 0)));
    }

    /** By default a broker creates any topic that a client asks for, and deletes its records after a week. */
    void stopDefaultExpiry(Topic topic) {
        try {
            if (KafkaRetention.expiresByDefault(configOf(topic))) {
                alter(topic, KafkaRetention.NO_LIMITS);
                log.warn("The topic " + topic.name() + " had the broker's default retention, and now keeps its events."
                        + " EDA didn't create it, so check its partitions and replicas.");
            }
        } catch (UnknownTopicOrPartitionException e) {
            log.debug(topic.name() + " is gone", e);
        } catch (ApiException | EdaConfigurationException e) {
            // An account may be allowed to write to a topic, and not to see or change its settings.
            log.warn("EDA can't make sure that " + topic.name() + " keeps unread events: " + e);
        }
    }

    private void alter(Topic topic, Map<String, String> changes) {
        if (!changes.isEmpty()) {
            applyOrLess(topic, changes, accepted -> {
                List<AlterConfigOp> operations = accepted.entrySet().stream()
                        .map(change -> new AlterConfigOp(
                                new ConfigEntry(change.getKey(), change.getValue()), AlterConfigOp.OpType.SET))
                        .toList();
                await(admin().incrementalAlterConfigs(Map.of(resourceOf(topic), operations))
                        .all());
            });
        }
    }

    private Config configOf(Topic topic) {
        return await(requireNonNull(
                admin().describeConfigs(List.of(resourceOf(topic))).values().get(resourceOf(topic))));
    }

    private static ConfigResource resourceOf(Topic topic) {
        return new ConfigResource(ConfigResource.Type.TOPIC, topic.name());
    }

    Map<TopicPartition, Long> endOffsets(Collection<Topic> topics) {
        return offsets(topics, OffsetSpec.latest());
    }

    Map<TopicPartition, Long> offsets(Collection<Topic> topics, OffsetSpec which) {
        Map<TopicPartition, OffsetSpec> ends = topics.stream()
                .flatMap(KafkaCluster::partitions)
                .collect(Collectors.toMap(partition -> partition, partition -> which));
        Map<TopicPartition, Long> offsets = new HashMap<>();
        await(admin().listOffsets(ends, new ListOffsetsOptions(IsolationLevel.READ_COMMITTED))
                        .all())
                .forEach((partition, end) -> offsets.put(partition, end.offset()));
        return offsets;
    }

    Map<TopicPartition, Long> committed(String groupId) {
        return offsetsOf(await(admin().listConsumerGroupOffsets(groupId).partitionsToOffsetAndMetadata()));
    }

    /** Kafka's clients answer with null for a partition that has no commit. */
    static Map<TopicPartition, Long> offsetsOf(Map<TopicPartition, OffsetAndMetadata> commits) {
        Map<TopicPartition, Long> offsets = new HashMap<>();
        commits.forEach((partition, committed) -> {
            if (committed != null) {
                offsets.put(partition, committed.offset());
            }
        });
        return offsets;
    }

    boolean hasMembers(String groupId) {
        try {
            return !await(requireNonNull(admin().describeConsumerGroups(List.of(groupId))
                            .describedGroups()
                            .get(groupId)))
                    .members()
                    .isEmpty();
        } catch (GroupIdNotFoundException e) {
            return false;
        }
    }

    void deleteGroup(String groupId) {
        if (!committed(groupId).isEmpty()) {
            await(admin().deleteConsumerGroups(List.of(groupId)).all());
        }
    }

    /** Returns false if the group has members, since only they may commit then. */
    boolean commitIfEmpty(String groupId, Map<TopicPartition, Long> offsets) {
        Map<TopicPartition, OffsetAndMetadata> commits = new HashMap<>();
        offsets.forEach((partition, offset) -> commits.put(partition, new OffsetAndMetadata(offset)));
        try {
            await(admin().alterConsumerGroupOffsets(groupId, commits).all());
            return true;
        } catch (UnknownMemberIdException e) {
            return false;
        }
    }

    static Stream<TopicPartition> partitions(Topic topic) {
        return IntStream.range(0, topic.partitions()).mapToObj(number -> new TopicPartition(topic.name(), number));
    }

    private static <T> T await(KafkaFuture<T> result) {
        try {
            return result.get();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof KafkaException cause ? cause : new KafkaException(e);
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        }
    }

    @Override
    public synchronized void close() {
        if (admin != null) {
            admin.close(Duration.ZERO);
            admin = null;
        }
    }
}
