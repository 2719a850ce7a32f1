package dev.eda.broker;

import dev.eda.EdaConfigurationException;
import dev.eda.EventPublishException;
import dev.eda.EventSerializer;
import dev.eda.codec.JsonEventSerializer;
import dev.eda.consume.ConsumerContext;
import dev.eda.relay.Relay;
import dev.eda.spi.Channels;
import dev.eda.spi.Destination;
import dev.eda.spi.OutboxStore;
import dev.eda.spi.Outgoing;
import dev.eda.spi.Problem;
import dev.eda.spi.Provider;
import dev.eda.spi.ProviderContext;
import dev.eda.spi.SendFailure;
import dev.eda.spi.Sending;
import dev.eda.spi.Storage;
import dev.eda.spi.Transport;
import dev.eda.spi.broker.Broker;
import dev.eda.spi.broker.Provisioning;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/**
 * Builds a provider from a broker's adapter. It sends through an outbox if there is a database, and directly if not.
 */
public final class BrokerProvider implements Provider {

    private final String provider;
    private final Broker broker;
    private final BrokerTransport transport;
    private final OrderedSender sender;
    private final Sending sending;
    private final ConsumerContext consumers;
    private final Map<String, BrokerDeadLetterStore> deadLetterStores = new ConcurrentHashMap<>();

    public BrokerProvider(
            Broker.Factory factory,
            ProviderContext context,
            @Nullable Storage storage,
            EventSerializer serializer,
            JsonMapper mapper,
            ConsumerContext consumers) {
        BrokerNames.checkNamespace(context.provider(), context.namespace());
        this.provider = context.provider();
        this.broker = factory.creator().apply(context);
        this.transport =
                new BrokerTransport(broker, context, serializer, new JsonEventSerializer(mapper), storage == null);
        context.destinations().forEach((name, settings) -> {
            if (Destination.COMPACT.equals(settings.retention())
                    && transport.history().isEmpty()) {
                throw new EdaConfigurationException(
                        "The destination '" + name + "' can't be compacted, since " + context.provider()
                                + " keeps no history.",
                        "Set eda.destinations." + name + ".provider to database, kafka or redis.");
            }
        });
        this.sender = new OrderedSender(broker, transport.topics(), serializer);
        this.sending = storage == null
                ? new DirectSending(context.provider(), sender, consumers)
                : relay(storage, context, consumers);
        this.consumers = consumers;
    }

    private Relay relay(Storage storage, ProviderContext context, ConsumerContext consumers) {
        OutboxStore outbox = storage.outbox(context.provider());
        OutboxSender outboxSender = new OutboxSender(sender, storage.refused(context.provider()), consumers);
        return new Relay(
                outbox,
                new BrokerForwarder(outbox, storage.leases(), outboxSender, context.provider(), context.workers()),
                context.workers());
    }

    public BrokerDeadLetterStore deadLetters(String group) {
        return deadLetterStores.computeIfAbsent(
                group,
                unused -> new BrokerDeadLetterStore(
                        broker.deadLetterStorage()
                                .orElseThrow(() -> new EdaConfigurationException(
                                        "The provider " + provider + " can't keep dead letters.",
                                        "Give the application a DataSource.")),
                        transport.topics(),
                        sender,
                        group,
                        consumers));
    }

    @Override
    public boolean hasPastOf(String group) {
        Set<String> destinations = transport.topics().provisioning().destinations().stream()
                .filter(name -> BrokerNames.isDestination(name) && !Channels.isFleeting(name))
                .collect(Collectors.toSet());
        return transport
                .history()
                .map(history ->
                        history.spans(destinations).values().stream().anyMatch(span -> span.end() > span.lostUpTo()))
                .orElseGet(() -> backlog(Set.of(group), destinations::contains).values().stream()
                        .anyMatch(count -> count > 0));
    }

    /** The counts include the dead letters that are on the broker. */
    @Override
    public Map<String, Long> backlog(Set<String> groups, Predicate<String> destinations) {
        Topics topics = transport.topics();
        Provisioning provisioning = topics.provisioning();
        Map<String, Long> counts = new HashMap<>();
        provisioning.destinations().stream()
                .filter(name -> BrokerNames.isDestination(name) && destinations.test(name))
                .flatMap(name -> topics.existing(topics.describe(name)).stream())
                .forEach(topic -> groups.forEach(
                        group -> counts.merge(topic.destination(), provisioning.unread(topic, group), Long::sum)));
        for (String group : groups) {
            if (broker.deadLetterStorage().isPresent()) {
                deadLetters(group).countByDestination(counts);
            }
            topics.existing(topics.replaysOf(group))
                    .ifPresent(replays -> counts.put(replays.destination(), provisioning.unread(replays, group)));
        }
        return counts;
    }

    @Override
    public Sending sending() {
        return sending;
    }

    @Override
    public Transport transport() {
        return transport;
    }

    @Override
    public void sendAtOnce(Outgoing message) {
        for (SendFailure unsent : sender.send(List.of(message.message()))) {
            throw new EventPublishException("The broker didn't take " + message.envelope(), unsent.cause());
        }
    }

    @Override
    public void start() {
        transport.start();
        sending.start();
    }

    @Override
    public void stop() {
        sending.stop();
        transport.stop();
    }

    @Override
    public List<Problem> problems() {
        return Stream.of(sending.problems().stream(), transport.problems(), broker.problems().stream())
                .flatMap(problems -> problems)
                .toList();
    }

    @Override
    public void close() {
        stop();
        broker.close();
    }
}
