package dev.eda.kafka;

import static java.util.Objects.requireNonNullElse;

import dev.eda.EdaConfigurationException;
import dev.eda.transport.Destination;
import dev.eda.transport.History;
import dev.eda.transport.Topic;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.config.TopicConfig;

/** Translates between a destination's retention and a topic's settings. */
final class KafkaRetention {

    private static final String UNLIMITED = "-1";

    static final Map<String, String> NO_LIMITS =
            Map.of(TopicConfig.RETENTION_MS_CONFIG, UNLIMITED, TopicConfig.RETENTION_BYTES_CONFIG, UNLIMITED);

    /** Kafka compacts records whether or not a group has read them, so groups are given this long to read. */
    private static final Duration COMPACTION_LAG = Duration.ofDays(7);

    /** This stands for "never", for which Kafka has no value. Kafka adds it to a timestamp, so it must not overflow. */
    private static final Duration TOMBSTONES_STAY = Duration.ofDays(365_000);

    /** The most that Confluent Cloud allows. */
    private static final Duration TOMBSTONES_STAY_AT_LEAST = Duration.ofDays(701);

    private KafkaRetention() {}

    /** Kafka deletes whether or not a group has read, so nothing expires unless that is asked for. */
    static Map<String, String> settingsFor(Topic topic) {
        if (topic.kind() == Topic.Kind.DEAD_LETTERS) {
            return Map.of(TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_COMPACT);
        }
        Duration retention = requireNonNullElse(topic.retention(), Destination.FOREVER);
        return switch (History.RetentionKind.of(retention)) {
            case FOR_A_WHILE -> Map.of(TopicConfig.RETENTION_MS_CONFIG, Long.toString(retention.toMillis()));
            case FOREVER -> NO_LIMITS;
            case COMPACTED ->
                Map.of(
                        TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_COMPACT,
                        TopicConfig.MIN_COMPACTION_LAG_MS_CONFIG, Long.toString(COMPACTION_LAG.toMillis()),
                        TopicConfig.DELETE_RETENTION_MS_CONFIG, Long.toString(TOMBSTONES_STAY.toMillis()));
        };
    }

    /**
     * The settings, and then what to try if they are refused. MSK Serverless chooses the number of in-sync replicas itself.
     * The lag and the tombstones' time are never left out, since groups would miss events and views keep deleted keys.
     */
    static List<Map<String, String>> withFallbacks(Map<String, String> wanted) {
        Map<String, String> capped = new HashMap<>(wanted);
        capped.replace(TopicConfig.DELETE_RETENTION_MS_CONFIG, Long.toString(TOMBSTONES_STAY_AT_LEAST.toMillis()));
        Map<String, String> least = new HashMap<>(capped);
        least.remove(TopicConfig.MIN_IN_SYNC_REPLICAS_CONFIG);
        return Stream.of(wanted, capped, least).distinct().toList();
    }

    /** What to set on a topic that exists. One that is already compacted keeps the lag that its operator has chosen. */
    static Map<String, String> changesFor(Topic topic, Config present, BooleanSupplier isEmpty) {
        boolean wanted = Destination.COMPACT.equals(topic.retention());
        if (retentionKind(present) == History.RetentionKind.COMPACTED) {
            if (!wanted) {
                throw Destination.staysCompacted(topic.destination());
            }
            return Map.of();
        }
        if (wanted && !isEmpty.getAsBoolean()) {
            throw new EdaConfigurationException(
                    "The topic " + topic.name()
                            + " can't be compacted, since it has events that weren't written for that. Kafka would keep only one of each key's values.",
                    "Publish to a new destination, or set eda.destinations." + topic.destination()
                            + ".retention=forever.");
        }
        Map<String, String> changes = new HashMap<>(settingsFor(topic));
        changes.entrySet().removeIf(change -> change.getValue().equals(valueOf(present, change.getKey(), "")));
        return changes;
    }

    /** Whether records expire although nobody has chosen that for this topic. */
    static boolean expiresByDefault(Config config) {
        return retentionKind(config) == History.RetentionKind.FOR_A_WHILE
                && NO_LIMITS.keySet().stream()
                        .map(config::get)
                        .noneMatch(entry ->
                                entry != null && entry.source() == ConfigEntry.ConfigSource.DYNAMIC_TOPIC_CONFIG);
    }

    static History.RetentionKind retentionKind(Config config) {
        String policy = valueOf(config, TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_DELETE);
        boolean expires = policy.contains(TopicConfig.CLEANUP_POLICY_DELETE)
                && !(valueOf(config, TopicConfig.RETENTION_MS_CONFIG, "").equals(UNLIMITED)
                        && valueOf(config, TopicConfig.RETENTION_BYTES_CONFIG, UNLIMITED)
                                .equals(UNLIMITED));
        if (expires) {
            return History.RetentionKind.FOR_A_WHILE;
        }
        return policy.contains(TopicConfig.CLEANUP_POLICY_COMPACT)
                ? History.RetentionKind.COMPACTED
                : History.RetentionKind.FOREVER;
    }

    /** Other servers that speak Kafka's protocol leave settings out of their answers. */
    private static String valueOf(Config config, String name, String fallback) {
        ConfigEntry entry = config.get(name);
        return entry == null ? fallback : requireNonNullElse(entry.value(), fallback);
    }
}
