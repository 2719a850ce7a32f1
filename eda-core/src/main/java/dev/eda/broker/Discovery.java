package dev.eda.broker;

import dev.eda.EdaConfigurationException;
import dev.eda.spi.SubscribedDestinations;
import dev.eda.transport.Assignments;
import dev.eda.transport.Membership;
import dev.eda.transport.Receiver;
import dev.eda.transport.Topic;
import dev.eda.transport.Transport;
import dev.eda.transport.TransportContext;
import dev.eda.workers.Interval;
import dev.eda.workers.Loop;
import dev.eda.workers.Problem;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * Joins groups to the topics of the destinations that they want. A background loop finds new destinations, so that no
 * consumer has to wait for that, and notices when the broker can't be reached.
 */
final class Discovery {
    private static final Log log = LogFactory.getLog(Discovery.class);
    private static final Duration LOOK_EVERY = Duration.ofSeconds(2);

    private final Transport broker;
    private final TransportContext context;
    private final Topics topics;
    private final boolean storesDeadLetters;
    private final Map<Membership, Subscriptions> groups = new ConcurrentHashMap<>();
    private final Map<Membership, HoldingReceiver> holding = new ConcurrentHashMap<>();
    private final Loop loop;
    private final Interval pings;

    /** Null while the broker answers. */
    private volatile @Nullable Problem outage;

    Discovery(Transport broker, Topics topics, TransportContext context, boolean storesDeadLetters) {
        this.broker = broker;
        this.topics = topics;
        this.context = context;
        this.storesDeadLetters = storesDeadLetters;
        this.pings = context.workers().every(LOOK_EVERY);
        this.loop = context.workers().loop("eda-discovery-" + context.provider(), this::discover);
        topics.connect(broker, loop::wakeUp);
    }

    /** Checks the server and prepares the configured destinations now, so that a mistake in them stops the start. */
    void start() {
        refuseMistakes(List.of(broker::checkDurability));
        refuseMistakes(context.destinations().keySet().stream()
                .map(topics::describe)
                .<Runnable>map(topic -> () -> topics.ready(topic))
                .toList());
        loop.start();
    }

    void stop() {
        loop.stop(Duration.ofSeconds(1));
        groups.clear();
    }

    Receiver open(Membership membership, Supplier<SubscribedDestinations> wanted, Assignments assignments) {
        Subscriptions subscriptions = groups.get(membership);
        if (subscriptions == null) {
            subscriptions = subscribe(membership, wanted);
        } else {
            subscriptions.forget();
        }
        Receiver receiver = openReceiver(subscriptions, assignments);
        subscriptions.onJoin(receiver::wakeUp);
        loop.wakeUp();
        return receiver;
    }

    private Receiver openReceiver(Subscriptions subscriptions, Assignments assignments) {
        if (context.destinations().values().stream().allMatch(settings -> settings.format() == null)) {
            return broker.open(subscriptions, assignments);
        }
        HoldingReceiver receiver = new HoldingReceiver(broker, subscriptions, assignments);
        holding.put(subscriptions.membership(), receiver);
        return receiver;
    }

    private Subscriptions subscribe(Membership membership, Supplier<SubscribedDestinations> wanted) {
        BrokerNames.checkGroup(context.provider(), membership.group());
        // A name that no broker allows is refused even while this one is down.
        wanted.get().named().stream().filter(context.serves()).forEach(topics::describe);
        Subscriptions subscriptions =
                new Subscriptions(topics, loop::wakeUp, context, membership, wanted, storesDeadLetters);
        List<Runnable> steps = new ArrayList<>(List.of(() -> throwIfAny(subscriptions.refresh())));
        if (storesDeadLetters && !membership.broadcast()) {
            steps.add(() -> topics.ready(topics.deadLettersOf(membership.group())));
        }
        refuseMistakes(steps);
        groups.put(membership, subscriptions);
        return subscriptions;
    }

    /**
     * Fails the start with the configuration mistakes of all steps. A broker that is down doesn't fail it, and only the
     * first step waits for its time-out.
     */
    private void refuseMistakes(List<Runnable> steps) {
        List<EdaConfigurationException> mistakes = new ArrayList<>();
        for (int i = 0; i < steps.size() && outage == null; i++) {
            try {
                steps.get(i).run();
            } catch (EdaConfigurationException e) {
                mistakes.add(e);
            } catch (RuntimeException e) {
                log.warn(unreachable(e).text() + ". EDA starts without it, and keeps trying.");
            }
        }
        throwIfAny(mistakes);
    }

    private static void throwIfAny(List<EdaConfigurationException> mistakes) {
        if (!mistakes.isEmpty()) {
            throw new EdaConfigurationException(
                    mistakes.stream().map(EdaConfigurationException::problem).collect(Collectors.joining("\n")),
                    mistakes.stream()
                            .flatMap(each -> each.remedy().lines())
                            .distinct()
                            .collect(Collectors.joining("\n")));
        }
    }

    private Duration discover() {
        try {
            if (outage != null) {
                pings.expire();
            }
            pings.runIfDue(broker::ping);
            groups.values().forEach(Subscriptions::refresh);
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

    /** The topics that this instance reads for the group, or none while the broker can't be reached. */
    Stream<Topic> joinedBy(String group) {
        return groups.values().stream()
                .filter(each -> outage == null
                        && !each.membership().broadcast()
                        && each.membership().group().equals(group))
                .flatMap(each -> each.joined().stream());
    }

    Stream<Problem> problems() {
        return Stream.of(
                        Stream.ofNullable(outage),
                        groups.values().stream().flatMap(group -> group.problems().stream()),
                        holding.values().stream()
                                .flatMap(HoldingReceiver::problems)
                                .distinct())
                .flatMap(problems -> problems);
    }
}
