package dev.eda.kafka;

import dev.eda.transport.Assignments;
import dev.eda.transport.ReceiverSpec;
import dev.eda.transport.Topic;
import java.util.Map;

/** Reads every partition by itself, and remembers its offsets only in memory. */
final class KafkaBroadcastReceiver extends KafkaReceiver {

    KafkaBroadcastReceiver(KafkaCluster cluster, GroupState group, ReceiverSpec spec, Assignments assignments) {
        super(cluster, group, spec, assignments);
    }

    @Override
    void follow(Topic topic) {
        topics.put(topic.name(), topic);
        consumer()
                .assign(topics.values().stream()
                        .flatMap(KafkaCluster::partitions)
                        .toList());
        hold(KafkaCluster.partitions(topic).toList(), Map.of());
    }

    @Override
    public boolean isCaughtUp() {
        return spec.followsAll() && hasFetchedAll(Map::of);
    }

    @Override
    void finish() {
        held.forEach((partition, each) -> group.startingPoints().put(partition, each.next()));
    }
}
