package dev.eda.engine;

import dev.eda.DeadLetterEntry;
import dev.eda.consume.ConsumerState;
import dev.eda.consume.GroupConsumer;
import dev.eda.engine.GroupStores.Group;
import dev.eda.listener.ListenerRegistry;
import dev.eda.spi.Membership;
import dev.eda.spi.Message;
import dev.eda.spi.Pauses;
import dev.eda.spi.Problem;
import dev.eda.spi.Provider;
import dev.eda.spi.Roster;
import dev.eda.spi.Workload;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** One durable provider, with a consumer for each group that has listeners. */
final class DurableBus {

    private final Provider provider;
    private final GroupStores stores;
    private final Memberships memberships;
    private final ListenerRegistry listeners;
    private final List<Group> groups = new CopyOnWriteArrayList<>();

    private volatile boolean consuming;
    private Map<String, Set<String>> pauses = Map.of();

    /** The groups that this instance is resetting. */
    private final Set<String> resetting = new HashSet<>();

    DurableBus(Provider provider, GroupStores stores, Memberships memberships) {
        this.provider = provider;
        this.stores = stores;
        this.memberships = memberships;
        this.listeners = memberships.listeners();
    }

    Provider provider() {
        return provider;
    }

    /** Listeners join the roster before this instance takes requests, whose events an older one might consume. */
    synchronized void startPublishing(boolean willConsume) {
        provider.start();
        if (willConsume) {
            register();
        }
    }

    synchronized void startConsuming() {
        register();
        consuming = true;
        applyState(GroupConsumer::start);
    }

    synchronized void applyPauses(Map<String, Set<String>> byGroup) {
        if (!byGroup.equals(pauses)) {
            pauses = byGroup;
            applyState(GroupConsumer::resume);
        }
    }

    /** Returns what waits until the group's consumer has stopped. */
    synchronized Runnable beginReset(String name) {
        resetting.add(name);
        applyState(GroupConsumer::resume);
        return () -> groups.stream()
                .filter(group -> group.is(name))
                .forEach(group -> group.consumer().stop());
    }

    synchronized void endReset(String name) {
        resetting.remove(name);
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

    List<ConsumerState> consumers() {
        return consuming
                ? groups.stream().map(group -> group.consumer().state()).toList()
                : List.of();
    }

    synchronized void listenersAdded() {
        if (consuming) {
            startConsuming();
        }
    }

    /** Returns what waits for the consumers, which needs no lock: a listener that is finishing may subscribe. */
    synchronized Runnable stopConsuming() {
        List<Group> running = consuming ? List.copyOf(groups) : List.of();
        consuming = false;
        running.forEach(group -> group.consumer().requestStop());
        return () -> running.forEach(group -> group.consumer().stop());
    }

    void stopPublishing() {
        groups.stream().map(Group::roster).filter(Objects::nonNull).forEach(Roster::leave);
        provider.stop();
    }

    private void register() {
        listeners.listeners().stream()
                .filter(listener -> !memberships.of(listener).broadcast())
                .forEach(stores::check);
        for (Membership membership : memberships.all()) {
            if (groups.stream().noneMatch(group -> group.membership().equals(membership))) {
                groups.add(
                        stores.group(provider.transport(), membership, listeners.routes(memberships.isIn(membership))));
            }
        }
        for (Group group : groups) {
            if (group.roster() != null) {
                group.roster().join(listeners.rosterEntries(memberships.isIn(group.membership())));
            }
        }
    }

    Stream<Problem> problems() {
        return Stream.concat(
                provider.problems().stream(),
                groups.stream().flatMap(group -> group.consumer().problems()));
    }

    void lookAtParking() {
        groups.forEach(group -> group.consumer().lookAtParking());
    }

    void store(DeadLetterEntry entry, Message message) {
        stores.store(provider.transport(), memberships.groupOf(entry.listenerId()), entry, message);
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
