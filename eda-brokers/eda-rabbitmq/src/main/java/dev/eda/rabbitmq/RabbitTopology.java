package dev.eda.rabbitmq;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.BuiltinExchangeType;
import dev.eda.EdaConfigurationException;
import dev.eda.transport.Topic;
import dev.eda.transport.TransportContext;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/**
 * A destination is a topic exchange, whose routing keys are partition numbers, with a queue for each group and
 * partition. It is created with a first set of queues, so that no event is ever unroutable, and the first group to
 * want it takes those for its own. Thread-safe.
 */
final class RabbitTopology {

    private static final int MAX_PARTITIONS = 256;

    /** No group's name starts with an underscore. */
    private static final String FIRST = "_first";

    private static final Map<String, Object> QUORUM = Map.of(
            "x-queue-type",
            "quorum",
            // 4.x drops a message after 20 deliveries by default, and 3.x takes -1 for 0. With no limit at all,
            // returned messages would go to the back of the queue.
            "x-delivery-limit",
            Integer.MAX_VALUE,
            // Should a policy limit the length, the publisher is refused and no event is dropped.
            "x-overflow",
            "reject-publish");

    private final RabbitConnection connection;
    private final TransportContext context;

    /** Queues are created under a lock: one that somebody else is still creating can be declared, and refuses messages. */
    private final RabbitLocks locks;

    RabbitTopology(RabbitConnection connection, TransportContext context) {
        this.connection = connection;
        this.context = context;
        this.locks = new RabbitLocks(connection);
    }

    /** A fanout exchange that gets every destination's events, for broadcasts. */
    private String everything() {
        return context.namespace() + "._all";
    }

    static String queue(Topic topic, String owner, int number) {
        return topic.kind() == Topic.Kind.EVENTS ? topic.name() + ":" + owner + ":" + number : topic.name();
    }

    /** Returns the partition count, or 0. */
    int prepare(Topic topic, boolean create) {
        if (topic.kind() != Topic.Kind.EVENTS) {
            if (create) {
                changingQueues(topic, () -> declareQueue(topic, topic.name()));
            }
            return create || queueExists(topic.name()) ? 1 : 0;
        }
        if (!create && !exchangeExists(topic.name())) {
            return 0;
        }
        if (!context.mayCreate()) {
            return topic.partitions();
        }
        int partitions = agreeOnPartitions(topic);
        if (create) {
            createExchange(topic.withPartitions(partitions));
        }
        return partitions;
    }

    /** The broker can't be asked for the value, only whether a guess is right, so the likeliest is tried first. */
    private int agreeOnPartitions(Topic topic) {
        return IntStream.concat(IntStream.of(topic.partitions()), IntStream.rangeClosed(1, MAX_PARTITIONS))
                .boxed()
                .filter(count -> writeOnce(topic.name() + ":partitions", count.toString()))
                .findFirst()
                .orElseThrow(() -> new EdaConfigurationException(
                        "The exchange " + topic.name() + ":partitions isn't EDA's.", "Delete it."));
    }

    /**
     * Writes a value under a name unless one is there, and returns whether this is the one. It is kept as the alternate
     * of an exchange that gets no messages, because that is the one argument which RabbitMQ compares on a declaration.
     * The user must be allowed to write to that alternate, so it is named within the namespace.
     */
    private boolean writeOnce(String name, String value) {
        return connection
                .attempt(
                        channel -> channel.exchangeDeclare(
                                name,
                                BuiltinExchangeType.FANOUT,
                                true,
                                false,
                                true,
                                Map.of("alternate-exchange", name + ":" + value)),
                        AMQP.PRECONDITION_FAILED)
                .isPresent();
    }

    private void createExchange(Topic topic) {
        if (!exchangeExists(topic.name())) {
            setFlag(unfinished(topic));
        }
        connection.call(channel -> channel.exchangeDeclare(topic.name(), BuiltinExchangeType.TOPIC, true));
        declareEverything();
        connection.call(channel -> channel.exchangeBind(everything(), topic.name(), "#"));
        // Once a group has claimed the first queues they belong to it, and an operator who retires the group may delete
        // them.
        if (!exchangeExists(claim(topic))) {
            createQueues(topic, FIRST);
        }
    }

    /** Runs the last step of a destination's creation, unless some instance has done so to its end. */
    void finishCreation(Topic topic, Runnable step) {
        if (exchangeExists(unfinished(topic))) {
            step.run();
            clearFlag(unfinished(topic));
        }
    }

    /** This flag is set before the exchange is declared, so that whoever finds the exchange also sees what is left to do. */
    private static String unfinished(Topic topic) {
        return topic.name() + ":_unfinished";
    }

    /** A flag is an exchange that gets no messages. It is set if the exchange exists. */
    void setFlag(String name) {
        connection.call(channel -> channel.exchangeDeclare(name, BuiltinExchangeType.FANOUT, true, false, true, null));
    }

    /** It checks that the flag exists first, since deleting needs a permission even if there is nothing to delete. */
    void clearFlag(String name) {
        if (exchangeExists(name)) {
            connection.call(channel -> channel.exchangeDelete(name));
        }
    }

    /**
     * Declares an instance's own queue, and binds it to all destinations where it can, and in any case to the given one. The
     * name that it returns is new for each connection, because the queue of a lost one can outlast it.
     */
    String bindBroadcast(String group, @Nullable Topic topic) {
        String queue = context.namespace() + "._broadcast." + connection.id() + "." + group;
        Assert.state(
                locks.tryLock(queue), () -> "RabbitMQ still has " + queue + " for a connection that has been lost");
        if (context.mayCreate()) {
            declareEverything();
            connection.call(channel -> channel.queueBind(queue, everything(), ""));
        } else if (topic != null) {
            connection.call(channel -> channel.queueBind(queue, topic.name(), "#"));
        }
        return queue;
    }

    private void declareEverything() {
        connection.call(channel -> channel.exchangeDeclare(everything(), BuiltinExchangeType.FANOUT, true));
    }

    /** Runs the action while nobody else creates or deletes the topic's queues. */
    void changingQueues(Topic topic, Runnable action) {
        locks.withLock(topic.name() + ":creating", action);
    }

    private void createQueues(Topic topic, String owner) {
        changingQueues(topic, () -> {
            for (int number = 0; number < topic.partitions(); number++) {
                String queue = queue(topic, owner, number);
                String routingKey = Integer.toString(number);
                declareQueue(topic, queue);
                connection.call(channel -> channel.queueBind(queue, topic.name(), routingKey));
            }
        });
    }

    private void declareQueue(Topic topic, String name) {
        Map<String, Object> arguments = new HashMap<>(QUORUM);
        // A dead-letter queue is read message by message, which a single active consumer forbids.
        if (topic.kind() != Topic.Kind.DEAD_LETTERS) {
            arguments.put("x-single-active-consumer", true);
            arguments.putAll(QueueConsumer.LONG_CONSUMER_TIMEOUT);
        }
        connection.call(channel -> channel.queueDeclare(name, true, false, false, arguments));
    }

    /** Returns the name that stands for the group in its queues' names. */
    String join(Topic topic, String group, boolean wantsThePast) {
        if (topic.kind() != Topic.Kind.EVENTS) {
            return group;
        }
        if (!context.mayCreate()) {
            requireQueues(topic, group);
            return group;
        }
        // The choice is made under the lock, or two instances could give the group both sets of queues.
        AtomicBoolean isFirst = new AtomicBoolean();
        changingQueues(topic, () -> {
            boolean hasItsOwn = queueExists(queue(topic, group, 0));
            isFirst.set(!hasItsOwn && (wantsThePast || exchangeExists(claim(topic))) && writeOnce(claim(topic), group));
            createQueues(topic, isFirst.get() ? FIRST : group);
        });
        return isFirst.get() ? FIRST : group;
    }

    private void requireQueues(Topic topic, String group) {
        List<String> missing = IntStream.range(0, topic.partitions())
                .mapToObj(number -> queue(topic, group, number))
                .filter(queue -> !queueExists(queue))
                .toList();
        if (!missing.isEmpty()) {
            throw new EdaConfigurationException(
                    "The destination '" + topic.destination() + "' needs the queues " + String.join(", ", missing)
                            + " on rabbitmq, each bound to the exchange " + topic.name()
                            + " with its number as the routing key.",
                    "Create what is missing, or set eda.create-destinations=true.");
        }
        if (queueExists(queue(topic, group, topic.partitions()))) {
            throw new EdaConfigurationException(
                    "The destination '" + topic.destination() + "' has more than " + topic.partitions() + " queues for "
                            + group + " on rabbitmq.",
                    "Set eda.destinations." + topic.destination()
                            + ".partitions to their number, in every application.");
        }
    }

    /** What {@link #join} returned, if the group has ever joined. */
    String ownerOf(Topic topic, String group) {
        return topic.kind() == Topic.Kind.EVENTS
                        && context.mayCreate()
                        && exchangeExists(claim(topic))
                        && writeOnce(claim(topic), group)
                ? FIRST
                : group;
    }

    boolean hasConsumers(String queue) {
        return connection
                .attempt(channel -> channel.queueDeclarePassive(queue).getConsumerCount() > 0, AMQP.NOT_FOUND)
                .orElse(false);
    }

    void deleteQueue(String queue) {
        connection.call(channel -> channel.queueDelete(queue));
    }

    /** Counts the messages that no consumer holds. The result is empty if there is no such queue. */
    Optional<Integer> messagesIn(String queue) {
        return connection.attempt(channel -> channel.queueDeclarePassive(queue).getMessageCount(), AMQP.NOT_FOUND);
    }

    private boolean queueExists(String name) {
        return messagesIn(name).isPresent();
    }

    boolean exchangeExists(String name) {
        return connection
                .attempt(channel -> channel.exchangeDeclarePassive(name), AMQP.NOT_FOUND)
                .isPresent();
    }

    private static String claim(Topic topic) {
        return topic.name() + ":" + FIRST;
    }

    RabbitLocks locks() {
        return locks;
    }
}
