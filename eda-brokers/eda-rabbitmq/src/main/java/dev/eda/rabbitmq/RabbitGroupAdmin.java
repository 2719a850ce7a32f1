package dev.eda.rabbitmq;

import dev.eda.transport.GroupAdmin;
import dev.eda.transport.Topic;
import dev.eda.transport.TopicResolver;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** Operations on a group's queues. A foreign queue isn't the group's, and is left alone. */
record RabbitGroupAdmin(
        TopicResolver resolver,
        RabbitTopology topology,
        RabbitSubscribers subscribers,
        BiFunction<Topic, String, Stream<String>> queuesOf)
        implements GroupAdmin {

    @Override
    public boolean isReading(String group) {
        return topicsOf(group).flatMap(topic -> queuesOf.apply(topic, group)).anyMatch(topology::hasConsumers);
    }

    @Override
    public void retire(String group) {
        // This comes first, so that no new destination creates queues for the group after the topics have been listed.
        subscribers.remove(group);
        topicsOf(group)
                .forEach(topic -> topology.changingQueues(
                        topic, () -> queuesOf.apply(topic, group).forEach(topology::deleteQueue)));
    }

    private Stream<Topic> topicsOf(String group) {
        return resolver.allOf(group).stream().filter(topic -> !topic.isForeign());
    }
}
