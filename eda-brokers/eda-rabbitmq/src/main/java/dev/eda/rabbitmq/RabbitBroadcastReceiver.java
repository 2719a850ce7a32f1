package dev.eda.rabbitmq;

import dev.eda.spi.Assignments;
import dev.eda.spi.ReceiverSpec;
import dev.eda.spi.Topic;
import dev.eda.spi.TopicResolver;
import dev.eda.spi.TransportContext;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Reads a queue of this instance's own, which gets every destination's events and goes with the connection. */
final class RabbitBroadcastReceiver extends RabbitReceiver {

    private final TransportContext context;
    private final Topic all;
    private final Map<String, Topic> byExchange = new ConcurrentHashMap<>();

    RabbitBroadcastReceiver(
            RabbitConnection connection,
            RabbitTopology topology,
            TransportContext context,
            String queue,
            ReceiverSpec spec,
            TopicResolver resolver,
            Assignments assignments) {
        super(connection, topology, spec, resolver, assignments);
        this.context = context;
        this.all = new Topic(context.provider(), "_broadcast", queue, Topic.Kind.EVENTS, 1, null);
    }

    /** There is nothing to do, since joining the topic has already bound the queue to it. */
    @Override
    void follow(Topic topic) {}

    @Override
    Duration balance(boolean now) {
        if (shares.held().isEmpty()) {
            shares.balance(all, List.of());
        }
        return ChronoUnit.FOREVER.getDuration();
    }

    @Override
    public RabbitIntake acquire(Topic topic, int number) {
        topology.bindBroadcast(all.name(), null);
        return consume(all, 0, all.name(), Map.of(), exchange -> byExchange.computeIfAbsent(exchange, this::topicOf));
    }

    /**
     * The topic is derived from the exchange, since an event may arrive before this instance has discovered its
     * destination.
     */
    private Topic topicOf(String exchange) {
        String prefix = context.namespace() + ".";
        return exchange.startsWith(prefix)
                ? new Topic(
                        context.provider(), exchange.substring(prefix.length()), exchange, Topic.Kind.EVENTS, 1, null)
                : all;
    }

    @Override
    public void release(RabbitIntake intake) {
        intake.close();
    }

    @Override
    public boolean isCaughtUp() {
        return !shares.held().isEmpty() && super.isCaughtUp();
    }

    @Override
    public void close() {
        shares.held().values().forEach(this::release);
        topology.locks().unlock(all.name());
    }
}
