package dev.eda.rabbitmq;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.eda.spi.Assignments;
import dev.eda.spi.ReceiverSpec;
import dev.eda.spi.Topic;
import dev.eda.spi.TopicResolver;
import dev.eda.spi.TransportContext;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Holds this instance's share of a group's queues. A single active consumer isn't told that it is the one, and the first
 * instance would get them all, so each queue also has a lock, and only its holder consumes.
 */
final class RabbitGroupReceiver extends RabbitReceiver {

    private static final Duration BALANCE_EVERY = Duration.ofSeconds(1);

    private final String group;
    private final String namespace;
    private final Function<Topic, String> ownerOf;
    private final RabbitMembers members;
    private final RedeliveryBackoff backoff;
    private final List<Topic> topics = new ArrayList<>();
    private long lastBalance = System.nanoTime();

    /** {@code ownerOf} gives the name that stands for the group in the names of a topic's queues. */
    RabbitGroupReceiver(
            RabbitConnection consuming,
            RabbitConnection publishing,
            RabbitTopology topology,
            RedeliveryBackoff backoff,
            TransportContext context,
            ReceiverSpec spec,
            TopicResolver resolver,
            Function<Topic, String> ownerOf,
            Assignments assignments) {
        super(consuming, topology, spec, resolver, assignments);
        this.backoff = backoff;
        this.group = spec.membership().group();
        this.namespace = context.namespace();
        this.ownerOf = ownerOf;
        this.members = new RabbitMembers(
                consuming, publishing, namespace + "._members." + group, instance, this::wakeUp, context.workers());
    }

    @Override
    void follow(Topic topic) {
        topics.add(topic);
        members.join(topic.destination());
        shares.balance(topic, members.of(topic.destination()));
    }

    @Override
    Duration balance(boolean now) {
        if (members.takeChanged() || now || System.nanoTime() - lastBalance >= BALANCE_EVERY.toNanos()) {
            members.throwIfDisconnected();
            lastBalance = System.nanoTime();
            topics.forEach(topic -> shares.balance(topic, members.of(topic.destination())));
        }
        return BALANCE_EVERY.minusNanos(System.nanoTime() - lastBalance);
    }

    @Override
    public @Nullable RabbitIntake acquire(Topic topic, int number) {
        if (backoff.isBackingOff(topic.name()) || !topology.locks().tryLock(lockOf(topic, number))) {
            return null;
        }
        try {
            String queue = RabbitTopology.queue(topic, ownerOf.apply(topic), number);
            // From 4.3 on a consumer can set its own time-out, which matters on a queue that EDA hasn't declared. A
            // classic queue has no time-out there, and refuses the argument.
            return consume(topic, number, queue, RabbitIntake.LONG_CONSUMER_TIMEOUT, exchange -> topic);
        } catch (RuntimeException e) {
            topology.locks().unlock(lockOf(topic, number));
            throw e;
        }
    }

    @Override
    public void release(RabbitIntake intake) {
        intake.close();
        if (intake.topic.isForeign()) {
            backoff.returned(intake.queue, intake.earlierReturns());
        }
        topology.locks().unlock(lockOf(intake.topic, intake.partition.number()));
    }

    private String lockOf(Topic topic, int number) {
        return namespace + "._owner." + UUID.nameUUIDFromBytes((group + ":" + topic.destination()).getBytes(UTF_8))
                + ":" + number;
    }

    @Override
    public void close() {
        try (members) {
            shares.held().values().forEach(this::release);
        }
    }
}
