package dev.eda.engine;

import static java.util.Objects.requireNonNullElse;

import dev.eda.DeadLetterEntry;
import dev.eda.DeadLetters;
import dev.eda.EdaConfigurationException;
import dev.eda.consume.ConsumerContext;
import dev.eda.consume.GroupConsumer;
import dev.eda.deliver.ParkedDeadLetters;
import dev.eda.deliver.ParkedMail;
import dev.eda.listener.ListenerRegistry;
import dev.eda.listener.Routes;
import dev.eda.spi.Failure;
import dev.eda.spi.Listener;
import dev.eda.spi.Membership;
import dev.eda.spi.Message;
import dev.eda.spi.ParkedEvent;
import dev.eda.spi.Provider;
import dev.eda.spi.Received;
import dev.eda.spi.Roster;
import dev.eda.spi.Workload;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One durable provider, with a consumer for each group that has listeners. */
final class DurableBus {

    private record Group(
            Membership membership,
            GroupConsumer consumer,
            @Nullable Roster roster) {}

    private final Provider provider;
    private final Membership usual;
    private final ListenerRegistry listeners;
    private final ConsumerContext context;
    private final Semaphore connections;
    private final List<Group> groups = new CopyOnWriteArrayList<>();
    private volatile boolean consuming;

    DurableBus(Provider provider, String group, ListenerRegistry listeners, ConsumerContext context) {
        this.provider = provider;
        this.usual = Membership.of(group);
        this.listeners = listeners;
        this.context = context;
        this.connections = new Semaphore(provider.transactionLimit());
    }

    /** Listeners join the roster before this instance takes requests, whose events an older one might consume. */
    synchronized void startPublishing(boolean willConsume) {
        provider.start();
        if (willConsume) {
            register();
        }
    }

    synchronized void startConsuming() {
        consuming = true;
        groups.forEach(group -> group.consumer().start());
    }

    synchronized void listenersAdded() {
        if (consuming) {
            register();
            startConsuming();
        }
    }

    /** Waits without the lock, since a listener that is finishing may subscribe. */
    void stopConsuming() {
        synchronized (this) {
            if (!consuming) {
                return;
            }
            consuming = false;
        }
        groups.forEach(group -> group.consumer().requestStop());
        groups.forEach(group -> group.consumer().stop());
    }

    void stopPublishing() {
        groups.stream().map(Group::roster).filter(Objects::nonNull).forEach(Roster::leave);
        provider.stop();
    }

    private void register() {
        listeners.listeners().forEach(this::checkJoins);
        for (Membership membership : memberships()) {
            if (groups.stream().noneMatch(group -> group.membership().equals(membership))) {
                groups.add(group(membership));
            }
        }
        for (Group group : groups) {
            if (group.roster() != null) {
                group.roster().join(listeners.rosterEntries(isIn(group.membership())));
            }
        }
    }

    private Group group(Membership membership) {
        Supplier<Routes> routes = listeners.routes(isIn(membership));
        if (membership.broadcast()) {
            return new Group(
                    membership, GroupConsumer.broadcast(provider.transport(), routes, connections, context), null);
        }
        Roster roster = provider.roster(membership.group());
        return new Group(
                membership, GroupConsumer.shared(provider, membership, roster, routes, connections, context), roster);
    }

    private Set<Membership> memberships() {
        Map<String, Listener> firstOfGroup = new HashMap<>();
        Set<Membership> all = new LinkedHashSet<>();
        for (Listener listener : listeners.listeners()) {
            Membership membership = membershipOf(listener);
            all.add(membership);
            Listener first = membership.broadcast() ? null : firstOfGroup.putIfAbsent(membership.group(), listener);
            if (first != null && !membershipOf(first).equals(membership)) {
                throw new EdaConfigurationException(
                        "The listeners " + first.handler() + " and " + listener.handler() + " are both in group '"
                                + membership.group() + "', but start at different points.",
                        "Give them the same start, or different groups.");
            }
        }
        return all;
    }

    private Membership membershipOf(Listener listener) {
        return requireNonNullElse(listener.options().membership(), usual);
    }

    private Predicate<Listener> isIn(Membership membership) {
        return listener -> membershipOf(listener).equals(membership);
    }

    private void checkJoins(Listener listener) {
        Listener.Transaction transaction = listener.options().transaction();
        if (transaction != null && !membershipOf(listener).broadcast() && !provider.joins(transaction.manager())) {
            throw new EdaConfigurationException(
                    "The transaction of the listener " + listener.handler() + " doesn't cover EDA's database, so its"
                            + " writes and its receipt couldn't commit together.",
                    "Use the transaction manager of EDA's DataSource. Or move the work into another bean's @Transactional"
                            + " method, and make it safe to repeat.");
        }
    }

    /** Also the groups that this instance doesn't consume for, so that a publishing-only one can mend them. */
    Stream<DeadLetters> deadLetters() {
        return Stream.concat(Stream.of(usual), memberships().stream())
                .filter(membership -> !membership.broadcast())
                .map(Membership::group)
                .distinct()
                .map(group -> new ParkedDeadLetters(provider.parking(group), context.reader(), this::lookAtParking));
    }

    ParkedMail parkedMail() {
        return new ParkedMail(provider.parking(usual.group()), context.reader(), this::lookAtParking);
    }

    private void lookAtParking() {
        groups.forEach(group -> group.consumer().lookAtParking());
    }

    /** Adds a dead letter that holds up no key, since it didn't come in its key's order. */
    void store(DeadLetterEntry entry, Message message) {
        String group = listeners.listeners().stream()
                .filter(listener -> listener.isNamed(entry.listenerId()))
                .map(this::membershipOf)
                .filter(membership -> !membership.broadcast())
                .findFirst()
                .orElse(usual)
                .group();
        Received received = new Received(provider.transport().partitionOf(message), 0, message, entry.failedAt());
        ParkedEvent.Status dead =
                new ParkedEvent.Status(ParkedEvent.State.DEAD, null, entry.attempts(), false, Failure.of(entry));
        provider.parking(group).add(new ParkedEvent(0, entry.listenerId(), null, received, dead));
    }

    boolean survivesRestart() {
        return provider.survivesRestart();
    }

    Workload workload() {
        Workload sending = provider.workload();
        return consuming
                ? groups.stream().map(group -> group.consumer().workload()).reduce(sending, Workload::and)
                : sending;
    }

    long finished() {
        return groups.stream().mapToLong(group -> group.consumer().finished()).sum();
    }
}
