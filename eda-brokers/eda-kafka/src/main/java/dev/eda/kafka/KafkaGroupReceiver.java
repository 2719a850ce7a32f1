package dev.eda.kafka;

import static java.util.Objects.requireNonNull;

import dev.eda.transport.Assignments;
import dev.eda.transport.ReceiverSpec;
import dev.eda.transport.Topic;
import dev.eda.workers.Interval;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;

/** A member of a consumer group. It commits up to the lowest unfinished event, and drains a partition before it lets go. */
final class KafkaGroupReceiver extends KafkaReceiver implements ConsumerRebalanceListener {

    private static final Log log = LogFactory.getLog(KafkaGroupReceiver.class);

    /** After a crash, listeners that aren't transactional get the events of at most this interval again. */
    private static final Duration COMMIT_EVERY = Duration.ofMillis(250);

    /**
     * If a group is killed and stays away until Kafka forgets its offsets, it gets the events of at most this interval
     * again.
     */
    private static final Duration BACK_UP_EVERY = Duration.ofMinutes(10);

    private static final Duration OFFSETS_TIMEOUT = Duration.ofSeconds(5);

    private final OffsetBackup backup;
    private final Map<TopicPartition, Long> backedUp = new HashMap<>();

    private final Interval backups;
    private final Interval commits;
    private boolean closing;
    private volatile boolean assigned;

    KafkaGroupReceiver(
            KafkaCluster cluster, GroupState group, OffsetBackup backup, ReceiverSpec spec, Assignments assignments) {
        super(cluster, group, spec, assignments);
        this.backup = backup;
        this.backups = cluster.workers().every(BACK_UP_EVERY);
        this.commits = cluster.workers().every(COMMIT_EVERY);
    }

    @Override
    void follow(Topic topic) {
        topics.put(topic.name(), topic);
        consumer().subscribe(Set.copyOf(topics.keySet()), this);
    }

    @Override
    public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
        if (!partitions.isEmpty()) {
            hold(
                    partitions,
                    KafkaCluster.offsetsOf(
                            withoutWakeUps(() -> consumer().committed(Set.copyOf(partitions), OFFSETS_TIMEOUT))));
        }
        assigned = true;
    }

    /**
     * Blocks until the engine lets go, since the partitions move as soon as this returns. The client's heartbeats go on
     * meanwhile, and its poll interval allows for the longest attempt.
     */
    @Override
    public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
        if (closing) {
            return;
        }
        List<Held> draining = partitions.stream()
                .map(held::get)
                .filter(Objects::nonNull)
                .collect(Collectors.toCollection(ArrayList::new));
        draining.removeIf(each -> assignments.revoking(each.partition));
        while (!draining.isEmpty()) {
            cluster.workers().pause(Duration.ofMillis(5));
            draining.removeIf(each -> assignments.revoking(each.partition));
        }
        commitNow();
        partitions.forEach(this::drop);
    }

    @Override
    public void onPartitionsLost(Collection<TopicPartition> partitions) {
        partitions.stream()
                .map(this::drop)
                .filter(Objects::nonNull)
                .toList()
                .forEach(gone -> assignments.lost(gone.partition));
    }

    @Override
    Duration upkeep() {
        backups.runIfDue(this::backUp);
        return commits.runIfDue(
                held.values().stream().anyMatch(each -> each.committed != each.next()), this::commitSoon);
    }

    private void commitSoon() {
        consumer().commitAsync(offsets(), (offsets, failure) -> {
            if (failure != null) {
                held.values().forEach(each -> each.committed = -1);
            }
        });
    }

    private Map<TopicPartition, OffsetAndMetadata> offsets() {
        Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
        held.forEach((partition, each) -> {
            each.committed = each.next();
            offsets.put(partition, new OffsetAndMetadata(each.committed));
        });
        return offsets;
    }

    private void backUp() {
        Map<TopicPartition, Long> moved = new HashMap<>();
        held.forEach((partition, each) -> {
            if (each.next() != backedUp.getOrDefault(partition, 0L)) {
                moved.put(partition, each.next());
            }
        });
        try {
            backup.save(spec.membership().group(), moved);
            backedUp.putAll(moved);
        } catch (KafkaException e) {
            log.warn("Kafka didn't take the copy of the offsets of " + group.id() + ": " + e);
        }
    }

    private boolean commitNow() {
        try {
            return withoutWakeUps(() -> {
                consumer().commitSync(offsets(), OFFSETS_TIMEOUT);
                return true;
            });
        } catch (KafkaException e) {
            held.values().forEach(each -> each.committed = -1);
            log.warn("Kafka didn't take the offsets of " + group.id() + ", so some events will be delivered again: "
                    + e);
            return false;
        }
    }

    @Override
    public boolean isCaughtUp() {
        return spec.followsAll()
                && (assigned || topics.isEmpty())
                && hasFetchedAll(() -> cluster.committed(requireNonNull(group.id())));
    }

    @Override
    void finish() {
        closing = true;
        if (!held.isEmpty() && commitNow()) {
            backUp();
        }
    }
}
