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

    RabbitBroadcastReceiver(
            RabbitConnection connection,
            RabbitTopology topology,
            TransportContext context,
            String queue,
            ReceiverSpec spec,
            Assignments assignments) {
        super(connection, topology, spec, assignments);
        this.context = context;
        this.all = new Topic(context.provider(), "_broadcast", queue, Topic.Kind.EVENTS, 1, null);
    }

    /** There is nothing to do, since joining the topic has already bound the queue to it. */
    @Override
    void follow(Topic topic) {}

    @Override
    Duration balance() {
        if (shares.held().isEmpty()) {
            topology.bindBroadcast(all.name(), null);
            shares.gained(all.partition(0), consume(all, 0, all.name(), Map.of(), this::topicOf));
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
        shares.held().values().forEach(QueueConsumer::close);
        topology.locks().unlock(all.name());
    }
}
