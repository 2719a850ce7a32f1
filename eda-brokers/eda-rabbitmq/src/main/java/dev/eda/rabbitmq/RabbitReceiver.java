package dev.eda.rabbitmq;

import dev.eda.spi.Assignments;
import dev.eda.spi.InboundMessage;
import dev.eda.spi.Partition;
import dev.eda.spi.Platform;
import dev.eda.spi.Received;
import dev.eda.spi.Receiver;
import dev.eda.spi.ReceiverSpec;
import dev.eda.spi.Shares;
import dev.eda.spi.Signal;
import dev.eda.spi.Topic;
import dev.eda.spi.TopicResolver;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** Reads the queues that a subclass has the locks of. */
abstract sealed class RabbitReceiver implements Receiver, Shares.Locks<RabbitIntake>
        permits RabbitGroupReceiver, RabbitBroadcastReceiver {

    private static final long SHORTEST_WAIT_NANOS = TimeUnit.MICROSECONDS.toNanos(500);

    final String instance = UUID.randomUUID().toString();
    final RabbitConnection connection;
    final RabbitTopology topology;
    final Shares<RabbitIntake> shares;

    private final TopicResolver resolver;
    private final ReceiverSpec spec;
    private final Signal signal = Platform.SYSTEM.newSignal();

    private long lastProgress = System.nanoTime();

    RabbitReceiver(
            RabbitConnection connection,
            RabbitTopology topology,
            ReceiverSpec spec,
            TopicResolver resolver,
            Assignments assignments) {
        this.spec = spec;
        this.resolver = resolver;
        this.connection = connection;
        this.topology = topology;
        this.shares = new Shares<>(instance, assignments, this);
    }

    /** Starts reading a topic that the group has joined. */
    abstract void follow(Topic topic);

    /**
     * Takes this instance's share. Returns how soon it needs to be called again.
     *
     * @param now whether a partition has just been let go, which may be wanted back
     */
    abstract Duration balance(boolean now);

    /** Consumes with these arguments, or without them if the queue refuses them. */
    RabbitIntake consume(
            Topic topic,
            int number,
            String queue,
            Map<String, Object> arguments,
            Function<String, Topic> topicOfExchange) {
        RabbitIntake intake = new RabbitIntake(connection.open(), topic, number, queue, topicOfExchange, signal);
        return intake.start(arguments) ? intake : consume(topic, number, queue, Map.of(), topicOfExchange);
    }

    @Override
    public List<Received> poll(Set<Partition> wanted, Duration wait) {
        spec.followNewTopics(this::follow);
        return resolver.decode(fetch(wanted, wait));
    }

    private List<InboundMessage> fetch(Set<Partition> wanted, Duration wait) {
        shares.held().values().forEach(RabbitIntake::throwIfBroken);
        Duration untilBalance = balance(shares.handOver());
        List<InboundMessage> batch = take(wanted);
        if (batch.isEmpty()) {
            signal.await(Collections.min(List.of(wait, untilBalance, untilAcknowledging())));
            return take(wanted);
        }
        return batch;
    }

    /**
     * The engine acknowledges only between polls. So polls are kept short while the broker is waiting for
     * acknowledgements and the listeners are quick.
     */
    private Duration untilAcknowledging() {
        return shares.held().values().stream().anyMatch(RabbitIntake::isShortOfCredit)
                ? Duration.ofNanos(Math.max(SHORTEST_WAIT_NANOS, (System.nanoTime() - lastProgress) / 2))
                : ChronoUnit.FOREVER.getDuration();
    }

    private List<InboundMessage> take(Set<Partition> wanted) {
        List<InboundMessage> batch = new ArrayList<>();
        shares.held().forEach((partition, intake) -> {
            if (wanted.contains(partition)) {
                intake.take(batch);
            }
        });
        if (!batch.isEmpty()) {
            lastProgress = System.nanoTime();
        }
        return batch;
    }

    @Override
    public void acknowledge(Partition partition, long position) {
        RabbitIntake intake = shares.held().get(partition);
        if (intake != null) {
            intake.acknowledge(position);
            lastProgress = System.nanoTime();
        }
    }

    @Override
    public boolean isCaughtUp() {
        return spec.followsAll()
                && shares.held().values().stream().allMatch(RabbitIntake::isDrained)
                && shares.isSettled();
    }

    @Override
    public void wakeUp() {
        signal.raise();
    }
}
