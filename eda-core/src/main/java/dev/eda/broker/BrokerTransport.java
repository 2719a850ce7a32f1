package dev.eda.broker;

import dev.eda.EdaConfigurationException;
import dev.eda.EventSerializer;
import dev.eda.codec.JsonEventSerializer;
import dev.eda.spi.Assignments;
import dev.eda.spi.GroupControl;
import dev.eda.spi.History;
import dev.eda.spi.Loop;
import dev.eda.spi.Membership;
import dev.eda.spi.Message;
import dev.eda.spi.Partition;
import dev.eda.spi.Problem;
import dev.eda.spi.ProviderContext;
import dev.eda.spi.Receiver;
import dev.eda.spi.Stopwatch;
import dev.eda.spi.Transport;
import dev.eda.spi.Wanted;
import dev.eda.spi.broker.Broker;
import dev.eda.spi.broker.Topic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Reading from a broker. Its thread finds new destinations, so that no consumer waits for that. */
final class BrokerTransport implements Transport {

    private static final Log log = LogFactory.getLog(BrokerTransport.class);
    private static final Duration LOOK_EVERY = Duration.ofSeconds(2);

    private final Broker broker;
    private final ProviderContext context;
    private final Topics topics;
    private final InboundWire wire;
    private final boolean storesDeadLetters;
    private final Map<Membership, Subscriptions> groups = new ConcurrentHashMap<>();
    private final Set<BrokerReceiver> receivers = ConcurrentHashMap.newKeySet();
    private final Loop loop;

    private final Stopwatch sincePing;

    /** Null while the broker answers. */
    private volatile @Nullable Problem outage;

    BrokerTransport(
            Broker broker,
            ProviderContext context,
            EventSerializer serializer,
            JsonEventSerializer json,
            boolean storesDeadLetters) {
        this.broker = broker;
        this.context = context;
        this.storesDeadLetters = storesDeadLetters;
        this.sincePing = context.workers().stopwatch();
        this.loop = context.workers().loop("eda-discovery-" + context.provider(), this::discover);
        this.topics = new Topics(broker, context, loop::wakeUp);
        this.wire = new InboundWire(topics, serializer, json, context.clock());
    }

    Topics topics() {
        return topics;
    }

    /** Checks the server and prepares the configured destinations now, so that a mistake in them stops the start. */
    void start() {
        refuseMistakes(this::checkDurability);
        List<Topic> configured =
                context.destinations().keySet().stream().map(topics::describe).toList();
        refuseMistakes(() -> prepare(configured));
        loop.start();
    }

    void stop() {
        loop.stop(Duration.ofSeconds(1));
        groups.clear();
    }

    @Override
    public Receiver open(Membership membership, Supplier<Wanted> wanted, Assignments assignments) {
        Subscriptions subscriptions = groups.get(membership);
        if (subscriptions == null) {
            subscriptions = subscribe(membership, wanted);
        } else {
            subscriptions.forget();
        }
        BrokerReceiver receiver = new BrokerReceiver(
                broker.read(membership, assignments), subscriptions, wire, loop::wakeUp, receivers::remove);
        receivers.add(receiver);
        loop.wakeUp();
        return receiver;
    }

    private Subscriptions subscribe(Membership membership, Supplier<Wanted> wanted) {
        BrokerNames.checkGroup(context.provider(), membership.group());
        wanted.get().named().stream().filter(context.serves()).forEach(topics::describe);
        Subscriptions subscriptions = new Subscriptions(broker, topics, context, membership, wanted, storesDeadLetters);
        refuseMistakes(() -> {
            List<EdaConfigurationException> mistakes = new ArrayList<>(subscriptions.refresh());
            if (storesDeadLetters && !membership.broadcast()) {
                mistakes.addAll(prepare(List.of(topics.deadLettersOf(membership.group()))));
            }
            return mistakes;
        });
        groups.put(membership, subscriptions);
        return subscriptions;
    }

    private List<EdaConfigurationException> checkDurability() {
        try {
            if (broker instanceof DurabilityCheck check) {
                check.checkDurability();
            }
            return List.of();
        } catch (EdaConfigurationException e) {
            return List.of(e);
        }
    }

    private List<EdaConfigurationException> prepare(List<Topic> wanted) {
        List<EdaConfigurationException> mistakes = new ArrayList<>();
        for (Topic topic : wanted) {
            try {
                topics.ready(topic);
            } catch (EdaConfigurationException e) {
                mistakes.add(e);
            }
        }
        return mistakes;
    }

    /** A broker that is down is no reason not to start, and is waited for only once. */
    private void refuseMistakes(Supplier<List<EdaConfigurationException>> step) {
        List<EdaConfigurationException> mistakes;
        try {
            mistakes = outage == null ? step.get() : List.of();
        } catch (RuntimeException e) {
            log.warn(unreachable(e).text() + ". EDA starts without it, and keeps trying.");
            return;
        }
        if (!mistakes.isEmpty()) {
            throw new EdaConfigurationException(
                    mistakes.stream().map(EdaConfigurationException::problem).collect(Collectors.joining("\n")),
                    mistakes.stream()
                            .map(EdaConfigurationException::remedy)
                            .distinct()
                            .collect(Collectors.joining("\n")));
        }
    }

    private Duration discover() {
        try {
            if (outage != null || sincePing.hasReached(LOOK_EVERY)) {
                broker.ping();
                sincePing.restart();
            }
            for (Subscriptions subscriptions : groups.values()) {
                int before = subscriptions.joined().size();
                subscriptions.refresh();
                if (subscriptions.joined().size() != before) {
                    receivers.forEach(Receiver::wakeUp);
                }
            }
        } catch (RuntimeException e) {
            unreachable(e);
            throw e;
        }
        outage = null;
        return LOOK_EVERY;
    }

    private Problem unreachable(RuntimeException cause) {
        Problem problem = Problem.failure(context.provider() + " can't be reached", cause);
        outage = problem;
        return problem;
    }

    @Override
    public GroupControl groups() {
        return new BrokerGroups(
                broker,
                topics,
                context,
                name -> groups.entrySet().stream()
                        .filter(group -> outage == null
                                && !group.getKey().broadcast()
                                && group.getKey().group().equals(name))
                        .flatMap(group -> group.getValue().joined().stream())
                        .toList());
    }

    @Override
    public Set<String> destinations() {
        return Stream.concat(broker.destinations().stream(), topics.used()).collect(Collectors.toSet());
    }

    @Override
    public Optional<History> history() {
        return broker.archive().map(archive -> new BrokerHistory(archive, topics, wire));
    }

    @Override
    public Partition partitionOf(Message message) {
        return topics.ready(message.destination()).partition(0);
    }

    Stream<Problem> problems() {
        return Stream.concat(
                Stream.ofNullable(outage), groups.values().stream().flatMap(group -> group.problems().stream()));
    }
}
