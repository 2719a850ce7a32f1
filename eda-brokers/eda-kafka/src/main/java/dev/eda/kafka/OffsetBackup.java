package dev.eda.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.eda.EdaConfigurationException;
import dev.eda.transport.DeadLetterStorage.Verdict;
import dev.eda.transport.InboundMessage;
import dev.eda.transport.OutboundMessage;
import dev.eda.transport.Topic;
import dev.eda.transport.TransportContext;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.AuthorizationException;

/**
 * A copy of each group's offsets, in a compacted topic. Kafka forgets those of a group that has been away for a week,
 * which would then handle everything again, or skip to the end. An account that may not have the topic does without.
 * Thread-safe.
 */
final class OffsetBackup {

    private static final Log log = LogFactory.getLog(OffsetBackup.class);

    private final TransportContext context;
    private final KafkaCluster cluster;
    private final KafkaSender sender;
    private final CompactedTopicBrowser browser;
    private final Set<String> warned = ConcurrentHashMap.newKeySet();

    OffsetBackup(TransportContext context, KafkaCluster cluster, KafkaSender sender, CompactedTopicBrowser browser) {
        this.context = context;
        this.cluster = cluster;
        this.sender = sender;
        this.browser = browser;
    }

    void save(String group, Map<TopicPartition, Long> offsets) {
        if (offsets.isEmpty()) {
            return;
        }
        Topic topic = topicOf(group);
        ifAllowed(group, () -> {
            if (cluster.prepare(topic, context.mayCreate()) == 0) {
                doWithout(group, "It doesn't exist.");
                return;
            }
            List<OutboundMessage> messages = new ArrayList<>();
            byKey(offsets.keySet())
                    .forEach((key, partition) -> messages.add(new OutboundMessage(
                            topic,
                            0,
                            key,
                            Map.of(),
                            String.valueOf(offsets.get(partition)).getBytes(UTF_8))));
            sender.sendOrThrow(messages);
        });
    }

    Map<TopicPartition, Long> find(String group, List<Topic> topics) {
        Map<String, TopicPartition> wanted =
                byKey(topics.stream().flatMap(KafkaCluster::partitions).toList());
        Map<TopicPartition, Long> offsets = new HashMap<>();
        browse(group, record -> {
            TopicPartition partition = wanted.get(record.key());
            if (partition != null) {
                offsets.put(partition, Long.valueOf(new String(requireNonNull(record.body()), UTF_8)));
            }
            return Verdict.KEEP;
        });
        return offsets;
    }

    void delete(String group) {
        browse(group, record -> Verdict.REMOVE);
    }

    private void browse(String group, Function<InboundMessage, Verdict> visitor) {
        ifAllowed(group, () -> browser.browse(topicOf(group), visitor));
    }

    /** The keys contain the topic's id, because a topic that is deleted and created again counts its offsets from 0. */
    private Map<String, TopicPartition> byKey(Collection<TopicPartition> partitions) {
        Map<String, Uuid> ids = new HashMap<>();
        Map<String, TopicPartition> byKey = new HashMap<>();
        for (TopicPartition partition : partitions) {
            Uuid id = ids.computeIfAbsent(
                    partition.topic(), name -> cluster.describe(name).topicId());
            byKey.put(partition + "@" + id, partition);
        }
        return byKey;
    }

    /** It has the kind of a dead-letter topic, because it needs the same settings: one partition, compacted. */
    private Topic topicOf(String group) {
        return context.topic("_offsets." + group, Topic.Kind.DEAD_LETTERS, 1);
    }

    private void ifAllowed(String group, Runnable action) {
        try {
            action.run();
        } catch (AuthorizationException | EdaConfigurationException e) {
            doWithout(group, String.valueOf(e.getMessage()));
        }
    }

    private void doWithout(String group, String reason) {
        if (warned.add(group)) {
            log.warn("Without the compacted topic " + topicOf(group).name() + ", group " + group
                    + " loses its place if it is away for longer than Kafka's offsets.retention.minutes. " + reason);
        }
    }
}
