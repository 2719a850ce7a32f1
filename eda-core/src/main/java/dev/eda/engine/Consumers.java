package dev.eda.engine;

import static java.util.Objects.requireNonNull;

import dev.eda.EdaConfigurationException;
import dev.eda.consume.ConsumerState;
import dev.eda.consume.GroupConsumer;
import dev.eda.deliver.ConsumerContext;
import dev.eda.deliver.DeadLetterTopic;
import dev.eda.listener.ListenerRegistry;
import dev.eda.schedule.Scheduler;
import dev.eda.spi.Listener;
import dev.eda.spi.Provider;
import dev.eda.spi.Workload;
import dev.eda.store.ListenerBacklog;
import dev.eda.store.Pauses;
import dev.eda.store.Roster;
import dev.eda.store.Storage;
import dev.eda.transport.Membership;
import dev.eda.workers.Problem;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A consumer for each durable provider and each group that has listeners. Thread-safe. */
public final class Consumers {

    /** The roster is the one that the group's listeners have to join, if there is one. */
    private record Group(
            String provider,
            Membership membership,
            GroupConsumer consumer,
            @Nullable Roster roster) {

        /** Whether it is the durable group of this name. */
        boolean is(String name) {
            return !membership.broadcast() && membership.group().equals(name);
        }
    }

    private final Providers providers;
    private final Memberships memberships;
    private final ListenerRegistry listeners;
    private final ConsumerContext context;
    private final @Nullable Storage storage;
    private final Scheduler scheduler;
    private final @Nullable PauseWatcher pauseWatcher;
    private final List<Group> groups = new CopyOnWriteArrayList<>();

    /** The groups that this instance is resetting. */
    private final Set<String> resetting = new HashSet<>();

    private volatile Map<String, Set<String>> pauses = Map.of();
    private volatile boolean consuming;

    Consumers(Providers providers, Memberships memberships, ConsumerContext context) {
        this.providers = providers;
        this.memberships = memberships;
        this.listeners = memberships.listeners();
        this.context = context;
        this.storage = providers.storage();
        this.scheduler = new Scheduler(
                context.workers(),
                context.workers().listenerThreads(),
                storage == null ? Scheduler.Shares.UNLIMITED : connections(storage.transactionLimit()));
        this.pauseWatcher = storage == null
                ? null
                : new PauseWatcher(storage.pauses(), memberships, this::apply, context.workers());
    }

    /** The usual limit is half the pool, so this leaves the application a fifth of it at the least. */
    private static Scheduler.Shares connections(int usual) {
        return new Scheduler.Shares(usual, usual * 8 / 5);
    }

    /** Listeners join the roster before this instance takes requests, whose events an older one might consume. */
    void prepare(boolean willConsume) {
        if (willConsume) {
            register();
        }
        if (pauseWatcher != null) {
            pauseWatcher.start();
        }
    }

    synchronized void start() {
        register();
        consuming = true;
        applyState(GroupConsumer::start);
    }

    synchronized void listenersAdded() {
        if (consuming) {
            start();
        }
    }

    /** All are told before any is waited for. The wait holds no lock, since a listener that is finishing may subscribe. */
    void stop() {
        List<Group> running;
        synchronized (this) {
            running = consuming ? List.copyOf(groups) : List.of();
            consuming = false;
            running.forEach(group -> group.consumer().requestStop());
        }
        running.forEach(group -> group.consumer().stop());
    }

    /** Undoes {@link #prepare}. */
    void leave() {
        groups.stream().map(Group::roster).filter(Objects::nonNull).forEach(Roster::leave);
        if (pauseWatcher != null) {
            pauseWatcher.stop();
        }
    }

    private synchronized void register() {
        if (providers.all().isEmpty()) {
            return;
        }
        listeners.listeners().stream()
                .filter(listener -> !memberships.of(listener).broadcast())
                .forEach(this::checkTransaction);
        Set<Membership> wanted = memberships.all();
        providers
                .all()
                .forEach((name, provider) -> wanted.stream()
                        .filter(membership -> groups.stream()
                                .noneMatch(group -> group.provider().equals(name)
                                        && group.membership().equals(membership)))
                        .forEach(membership -> groups.add(newGroup(name, provider, membership))));
        for (Group group : groups) {
            if (group.roster() != null) {
                group.roster().join(listeners.rosterEntries(memberships.isIn(group.membership())));
            }
        }
    }

    private Group newGroup(String name, Provider provider, Membership membership) {
        GroupConsumer.Source source =
                new GroupConsumer.Source(provider, membership, listeners.routes(memberships.isIn(membership)));
        if (storage != null && !membership.broadcast()) {
            Roster roster = storage.roster(membership.group());
            return new Group(
                    name,
                    membership,
                    GroupConsumer.parking(source, storage, providers.tenantDatabases(), roster, scheduler, context),
                    roster);
        }
        DeadLetterTopic topic =
                membership.broadcast() ? null : providers.deadLetterTopic(name, membership.group())::add;
        return new Group(name, membership, GroupConsumer.inLane(source, topic, scheduler, context), null);
    }

    /** Without a database there are no receipts, so any transaction will do. */
    private void checkTransaction(Listener listener) {
        Listener.Transaction transaction = listener.options().transaction();
        if (storage != null && transaction != null && !storage.joins(transaction.manager())) {
            throw new EdaConfigurationException(
                    "The transaction of the listener " + listener.handler() + " doesn't cover EDA's database, so its"
                            + " writes and its receipt couldn't commit together.",
                    "Use the transaction manager of EDA's DataSource. Or move the work into another bean's @Transactional"
                            + " method, and make it safe to repeat.");
        }
    }

    /** Reads the pauses now, and not at the next look. */
    public void applyPauses() {
        requireNonNull(pauseWatcher).apply();
    }

    private synchronized void apply(Map<String, Set<String>> stored) {
        // A listener that was paused under a former id stays paused.
        Map<String, Set<String>> byGroup = stored.entrySet().stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey,
                        group -> group.getValue().stream()
                                .map(listeners::currentId)
                                .collect(Collectors.toSet())));
        if (!byGroup.equals(pauses)) {
            pauses = byGroup;
            applyState(GroupConsumer::resume);
        }
    }

    /** The paused listeners, as this instance last read them. */
    public Set<String> paused() {
        return pauses.values().stream()
                .flatMap(Set::stream)
                .filter(id -> !id.equals(Pauses.WHOLE_GROUP))
                .collect(Collectors.toSet());
    }

    /** Stops this instance's consumers of the group while the action runs. */
    public void withoutConsuming(String name, Runnable action) {
        try {
            changeState(() -> resetting.add(name));
            groups.stream()
                    .filter(group -> group.is(name))
                    .forEach(group -> group.consumer().stop());
            action.run();
        } finally {
            changeState(() -> resetting.remove(name));
        }
    }

    private synchronized void changeState(Runnable change) {
        change.run();
        applyState(GroupConsumer::resume);
    }

    private void applyState(Consumer<GroupConsumer> run) {
        for (Group group : groups) {
            String name = group.membership().group();
            Set<String> paused = group.is(name) ? pauses.getOrDefault(name, Set.of()) : Set.of();
            group.consumer().pauseOnly(paused);
            if (paused.contains(Pauses.WHOLE_GROUP) || (group.is(name) && resetting.contains(name))) {
                group.consumer().requestStop();
            } else if (consuming) {
                run.accept(group.consumer());
            }
        }
    }

    /** The application's groups that store something. */
    public Set<String> groups() {
        return providers.all().isEmpty() ? Set.of() : memberships.durableGroups();
    }

    /** The group of one of the application's listeners; nothing if it is a broadcast one. */
    public Optional<String> groupOf(Listener listener) {
        return Optional.of(memberships.of(listener))
                .filter(membership -> !membership.broadcast())
                .map(Membership::group);
    }

    /** By provider. */
    public Map<String, List<ConsumerState>> states() {
        return running()
                .collect(Collectors.groupingBy(
                        Group::provider,
                        LinkedHashMap::new,
                        Collectors.mapping(group -> group.consumer().state(), Collectors.toList())));
    }

    /** Says that a parked event has been made due. */
    public void lookAtParking() {
        groups.forEach(group -> group.consumer().lookAtParking());
    }

    Stream<Problem> problems() {
        return groups.stream().flatMap(group -> group.consumer().problems());
    }

    Stream<Workload> workloads() {
        return Stream.concat(
                running().map(group -> group.consumer().workload()),
                Stream.of(scheduler).filter(any -> consuming).map(Scheduler::workload));
    }

    Map<String, ListenerBacklog> backlogs() {
        return scheduler.backlogs("a database connection");
    }

    long finished() {
        return scheduler.finished();
    }

    void close() {
        scheduler.close();
    }

    private Stream<Group> running() {
        return consuming ? groups.stream() : Stream.empty();
    }
}
