package dev.eda.rabbitmq;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import com.rabbitmq.client.Channel;
import dev.eda.EdaConfigurationException;
import dev.eda.broker.NamespaceSubscriptions;
import dev.eda.spi.Assignments;
import dev.eda.spi.Membership;
import dev.eda.spi.Problem;
import dev.eda.spi.ProviderContext;
import dev.eda.spi.Unsent;
import dev.eda.spi.broker.Archive;
import dev.eda.spi.broker.Broker;
import dev.eda.spi.broker.InboundMessage;
import dev.eda.spi.broker.OutboundMessage;
import dev.eda.spi.broker.Reader;
import dev.eda.spi.broker.Topic;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** An exchange for each destination, and quorum queues for each group. */
final class RabbitBroker implements Broker, NamespaceSubscriptions {

    private static final Log log = LogFactory.getLog(RabbitBroker.class);

    /** The default of RabbitMQ 4. That of 3.x is higher. */
    private static final long MAX_BODY_SIZE = 16 << 20;

    private record Place(String destination, String group) {}

    private final ProviderContext context;
    private final RabbitConnection consuming;
    private final RabbitConnection publishing;
    private final RabbitTopology topology;
    private final RabbitSender sender;
    private final RabbitCatalog catalog;
    private final RabbitSubscribers subscribers;
    private final RedeliveryBackoff backoff;
    private final String broadcastQueue;
    private final Map<Place, String> owners = new ConcurrentHashMap<>();
    private final Map<String, String> groupOfForeignQueue = new ConcurrentHashMap<>();
    private volatile boolean catalogIsMissing;

    RabbitBroker(ProviderContext context, RabbitConnection consuming, RabbitConnection publishing) {
        this.context = context;
        this.consuming = consuming;
        this.publishing = publishing;
        this.topology = new RabbitTopology(consuming, context);
        this.sender = new RabbitSender(publishing);
        this.catalog = new RabbitCatalog(consuming, sender, context, "_destinations");
        this.subscribers = new RabbitSubscribers(new RabbitCatalog(consuming, sender, context, "_groups"), topology);
        this.backoff = new RedeliveryBackoff(context.clock());
        this.broadcastQueue = context.namespace() + "._broadcast." + UUID.randomUUID();
        context.destinations().forEach((name, settings) -> {
            if (settings.retention() != null) {
                log.warn("The retention of " + name
                        + " has no effect on RabbitMQ, which deletes an event once its groups have read it");
            }
        });
    }

    @Override
    public long maxBodySize() {
        return context.maxEventSizeOr(MAX_BODY_SIZE);
    }

    @Override
    public Set<String> destinations() {
        Optional<Set<String>> names = catalog.names();
        catalogIsMissing = names.isEmpty();
        return names.orElse(Set.of());
    }

    /** Heartbeats close a connection that has gone silent, so one that opens or is open will do. */
    @Override
    public void ping() {
        consuming.call(Channel::isOpen);
    }

    @Override
    public int prepare(Topic topic, boolean create) {
        int partitions = topology.prepare(topic, create);
        if (partitions == 0) {
            catalog.forget(topic.destination());
        } else if (topic.kind() == Topic.Kind.EVENTS) {
            catalog.announce(topic.destination());
            if (create) {
                topology.finishCreation(topic, () -> subscribers.joinAll(topic.withPartitions(partitions)));
            }
        }
        return partitions;
    }

    @Override
    public void subscribe(String group) {
        subscribers.add(group).forEach(catalog::remember);
    }

    @Override
    public void unsubscribe(String group) {
        subscribers.remove(group);
    }

    @Override
    public String requirements(Topic topic) {
        return (topic.kind() == Topic.Kind.EVENTS ? "the topic exchange " : "the queue ") + topic.name();
    }

    @Override
    public void join(Topic topic, Membership membership, boolean atEnd) {
        String group = membership.group();
        if (topic.isForeign()
                && (membership.broadcast()
                        || !groupOfForeignQueue
                                .computeIfAbsent(topic.name(), unused -> group)
                                .equals(group))) {
            throw new EdaConfigurationException(
                    "A message leaves the queue " + topic.name()
                            + " when it is read, so only one group can have it, and no broadcast listener.",
                    "Give the other listeners destinations that leave out '" + topic.destination() + "'.");
        }
        if (membership.broadcast()) {
            topology.bindBroadcast(broadcastQueue, topic);
        } else {
            owners.put(new Place(topic.destination(), group), topology.join(topic, group, !atEnd));
        }
    }

    @Override
    public List<Unsent> send(List<OutboundMessage> batch) {
        return sender.send(batch);
    }

    /** A full queue refuses one message, and may take the next. */
    @Override
    public boolean keepsOrderInBatch() {
        return false;
    }

    @Override
    public Reader read(Membership membership, Assignments assignments) {
        String group = membership.group();
        if (!membership.broadcast()) {
            return new RabbitGroupReceiver(
                    consuming,
                    publishing,
                    topology,
                    backoff,
                    context,
                    group,
                    topic -> requireNonNull(owners.get(new Place(topic.destination(), group))),
                    assignments);
        }
        // Now if possible, for a destination's very first event.
        if (consuming.isOpen()) {
            topology.bindBroadcast(broadcastQueue, null);
        }
        return new RabbitBroadcastReceiver(consuming, topology, context, broadcastQueue, assignments);
    }

    @Override
    public long unread(Topic topic, String group) {
        return queuesOf(topic, group)
                .mapToLong(queue -> topology.messagesIn(queue).orElse(0))
                .sum();
    }

    @Override
    public boolean isReading(List<Topic> topics, String group) {
        return ownOf(topics).flatMap(topic -> queuesOf(topic, group)).anyMatch(topology::hasConsumers);
    }

    @Override
    public Optional<Archive> archive() {
        return Optional.empty();
    }

    @Override
    public void moveTo(List<Topic> topics, String group, Instant time) {
        throw new UnsupportedOperationException("RabbitMQ keeps no history");
    }

    @Override
    public void retire(List<Topic> topics, String group) {
        ownOf(topics)
                .forEach(topic -> topology.changingQueues(
                        topic, () -> queuesOf(topic, group).forEach(topology::deleteQueue)));
    }

    private static Stream<Topic> ownOf(List<Topic> topics) {
        return topics.stream().filter(topic -> !topic.isForeign());
    }

    private Stream<String> queuesOf(Topic topic, String group) {
        String owner = requireNonNullElseGet(
                owners.get(new Place(topic.destination(), group)), () -> topology.ownerOf(topic, group));
        return IntStream.range(0, topic.partitions()).mapToObj(number -> RabbitTopology.queue(topic, owner, number));
    }

    @Override
    public void browse(Topic topic, Function<InboundMessage, Verdict> visitor) {
        new RabbitDeadLetterStorage(consuming, topology).browse(topic, visitor);
    }

    @Override
    public List<Problem> problems() {
        List<Problem> problems = new ArrayList<>(backoff.problems().toList());
        if (catalogIsMissing) {
            problems.add(Problem.warning("Without the stream " + catalog.queue()
                    + " on RabbitMQ, listeners hear only the destinations that this application names or uses"));
        }
        String alarm = publishing.blockedBy();
        if (alarm != null) {
            problems.add(Problem.failure("RabbitMQ takes no messages for now: " + alarm));
        }
        return problems;
    }

    @Override
    public void close() {
        try (consuming) {
            publishing.close();
        }
    }
}
