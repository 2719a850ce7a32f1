package dev.eda.rabbitmq;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import com.rabbitmq.client.Channel;
import dev.eda.EdaConfigurationException;
import dev.eda.transport.Assignments;
import dev.eda.transport.Capabilities;
import dev.eda.transport.DeadLetterStorage;
import dev.eda.transport.GroupAdmin;
import dev.eda.transport.Membership;
import dev.eda.transport.NamespaceSubscriptions;
import dev.eda.transport.OutboundMessage;
import dev.eda.transport.Receiver;
import dev.eda.transport.ReceiverSpec;
import dev.eda.transport.SendFailure;
import dev.eda.transport.Topic;
import dev.eda.transport.TopicResolver;
import dev.eda.transport.Transport;
import dev.eda.transport.TransportContext;
import dev.eda.workers.Problem;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** An exchange for each destination, and quorum queues for each group. */
final class RabbitTransport implements Transport, NamespaceSubscriptions {

    private static final Log log = LogFactory.getLog(RabbitTransport.class);

    /** The default of RabbitMQ 4. That of 3.x is higher. */
    private static final long MAX_BODY_SIZE = 16 << 20;

    private record Place(String destination, String group) {}

    private final TopicResolver topics;
    private final TransportContext context;
    private final RabbitConnection consuming;
    private final RabbitConnection publishing;
    private final RabbitTopology topology;
    private final RabbitSender sender;
    private final RabbitCatalog catalog;
    private final RabbitSubscribers subscribers;
    private final RedeliveryBackoff backoff;

    private final Map<Place, String> owners = new ConcurrentHashMap<>();
    private final Map<String, String> groupOfForeignQueue = new ConcurrentHashMap<>();
    private volatile boolean catalogIsMissing;

    RabbitTransport(
            TransportContext context, TopicResolver topics, RabbitConnection consuming, RabbitConnection publishing) {
        this.topics = topics;
        this.context = context;
        this.consuming = consuming;
        this.publishing = publishing;
        this.topology = new RabbitTopology(consuming, context);
        this.sender = new RabbitSender(publishing);
        this.catalog = new RabbitCatalog(consuming, sender, context, "_destinations");
        this.subscribers = new RabbitSubscribers(new RabbitCatalog(consuming, sender, context, "_groups"), topology);
        this.backoff = new RedeliveryBackoff(context.clock());

        context.destinations().forEach((name, settings) -> {
            if (settings.retention() != null) {
                log.warn("The retention of " + name
                        + " has no effect on RabbitMQ, which deletes an event once its groups have read it");
            }
        });
    }

    @Override
    public Capabilities capabilities() {
        // A full queue can refuse one message and take the next, so a batch keeps no order.
        return new Capabilities(context.maxEventSizeOr(MAX_BODY_SIZE), false);
    }

    @Override
    public Set<String> destinations() {
        Optional<Set<String>> names = catalog.names();
        catalogIsMissing = names.isEmpty();
        return names.orElse(Set.of());
    }

    /** Heartbeats close a connection that has gone silent, so an open connection shows that the broker is reachable. */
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
            topology.bindBroadcast(group, topic);
        } else {
            owners.put(new Place(topic.destination(), group), topology.join(topic, group, !atEnd));
        }
    }

    @Override
    public List<SendFailure> send(List<OutboundMessage> batch) {
        return sender.send(batch);
    }

    @Override
    public Receiver open(ReceiverSpec spec, Assignments assignments) {
        String group = spec.membership().group();
        if (!spec.membership().broadcast()) {
            return new RabbitGroupReceiver(
                    consuming,
                    publishing,
                    topology,
                    backoff,
                    context,
                    spec,
                    topic -> requireNonNull(owners.get(new Place(topic.destination(), group))),
                    assignments);
        }

        // The queue is bound now if possible, so that it gets even a new destination's first event.
        if (consuming.isOpen()) {
            topology.bindBroadcast(group, null);
        }
        return new RabbitBroadcastReceiver(consuming, topology, context, spec, assignments);
    }

    @Override
    public long unread(Topic topic, String group) {
        return queuesOf(topic, group)
                .mapToLong(queue -> topology.messagesIn(queue).orElse(0))
                .sum();
    }

    @Override
    public Optional<GroupAdmin> groupAdmin() {
        return Optional.of(new RabbitGroupAdmin(topics, topology, subscribers, this::queuesOf));
    }

    private Stream<String> queuesOf(Topic topic, String group) {
        String owner = requireNonNullElseGet(
                owners.get(new Place(topic.destination(), group)), () -> topology.ownerOf(topic, group));
        return IntStream.range(0, topic.partitions()).mapToObj(number -> RabbitTopology.queue(topic, owner, number));
    }

    @Override
    public Optional<DeadLetterStorage> deadLetterStorage() {
        return Optional.of(new RabbitDeadLetterStorage(consuming, topology, sender));
    }

    @Override
    public List<Problem> problems() {
        List<Problem> problems = new ArrayList<>(backoff.problems().toList());
        if (catalogIsMissing) {
            problems.add(
                    Problem.warning(
                            "Without the stream " + catalog.queue()
                                    + " on this node of RabbitMQ, listeners hear only the destinations that this application names or uses"));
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
