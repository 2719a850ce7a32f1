package dev.eda.rabbitmq;

import dev.eda.transport.Assignments;
import dev.eda.transport.ReceiverSpec;
import dev.eda.transport.Topic;
import dev.eda.transport.TransportContext;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Map;

/** Reads a queue of this instance's own, which gets every destination's events and goes with the connection. */
final class RabbitBroadcastReceiver extends RabbitReceiver {

    private final TransportContext context;
    private final Topic all;
    private final String group;

    RabbitBroadcastReceiver(
            RabbitConnection connection,
            RabbitTopology topology,
            TransportContext context,
            ReceiverSpec spec,
            Assignments assignments) {
        super(connection, topology, spec, assignments);
        this.context = context;
        this.all = context.topic("_broadcast", Topic.Kind.EVENTS, 1);
        this.group = spec.membership().group();
    }

    /** There is nothing to do, since joining the topic has already bound the queue to it. */
    @Override
    void follow(Topic topic) {}

    @Override
    Duration balance() {
        if (shares.held().isEmpty()) {
            String queue = topology.bindBroadcast(group, null);
            shares.gained(all.partition(0), consume(all, 0, queue, Map.of(), this::topicOf));
        }
        return ChronoUnit.FOREVER.getDuration();
    }

    /**
     * The topic is derived from the exchange, since an event may arrive before this instance has discovered its
     * destination.
     */
    private Topic topicOf(String exchange) {
        String prefix = context.namespace() + ".";
        return exchange.startsWith(prefix)
                ? context.topic(exchange.substring(prefix.length()), Topic.Kind.EVENTS, 1)
                : all;
    }

    @Override
    public boolean isCaughtUp() {
        return !shares.held().isEmpty() && super.isCaughtUp();
    }

    @Override
    public void close() {
        for (QueueConsumer consumer : shares.held().values()) {
            consumer.close();
            topology.locks().unlock(consumer.queue);
        }
    }
}
