package dev.eda.operate;

import dev.eda.DeadLetterFilter;
import dev.eda.EdaOperations;
import dev.eda.EventEnvelope;
import dev.eda.Job;
import dev.eda.Names;
import dev.eda.TenantNames;
import dev.eda.deliver.DeadLetterSource;
import dev.eda.deliver.DeadLetterSource.Action;
import dev.eda.engine.Engine;
import dev.eda.privacy.Encryption;
import dev.eda.spi.Listener;
import dev.eda.spi.Tenants;
import dev.eda.store.Pauses;
import dev.eda.store.Storage;
import dev.eda.transport.Destination;
import dev.eda.transport.Erasure;
import dev.eda.transport.GroupAdmin;
import dev.eda.transport.History;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** The operations, on behalf of one person or program. */
public record Operations(Engine engine, KnownDestinations destinations, Jobs runner, String who)
        implements EdaOperations {

    @Override
    public EdaOperations by(String name) {
        return new Operations(engine, destinations, runner, name);
    }

    @Override
    public boolean replay(String deadLetterId) {
        Audit.asked(who, "replay dead letter " + deadLetterId);
        return engine.deadLetters().replay(deadLetterId);
    }

    @Override
    public Job replay(DeadLetterFilter filter) {
        return submit("replay ", Action.REPLAY, filter);
    }

    @Override
    public boolean discard(String deadLetterId) {
        Audit.asked(who, "discard dead letter " + deadLetterId);
        return engine.deadLetters().discard(deadLetterId);
    }

    @Override
    public Job discard(DeadLetterFilter filter) {
        return submit("discard ", Action.DISCARD, filter);
    }

    /** The job's own thread is in no tenant. */
    private Job submit(String verb, Action action, DeadLetterFilter given) {
        DeadLetterFilter filter = engine.deadLetters().visible(given);
        return runner.submit(
                who,
                verb + Audit.describe(filter),
                progress -> engine.deadLetters().apply(action, filter, progress));
    }

    @Override
    public void pause(String listenerId) {
        Listener listener = engine.listeners()
                .named(listenerId)
                .orElseThrow(
                        () -> new IllegalArgumentException("This application has no listener '" + listenerId + "'"));
        String group = engine.consumers()
                .groupOf(listener)
                .orElseThrow(() ->
                        new Refused("A broadcast listener has no parking to keep its events in while it is paused."));
        Pauses pauses = storage("A paused listener's events are parked").pauses();
        Audit.asked(who, "pause listener " + listener.id());
        pauses.pause(group, listener.id());
        engine.consumers().applyPauses();
    }

    @Override
    public void resume(String listenerId) {
        String id = engine.listeners().currentId(listenerId);
        Assert.isTrue(
                engine.listeners().named(id).isPresent()
                        || engine.consumers().paused().contains(id),
                () -> "This application has no listener '" + listenerId + "'");
        Pauses pauses = storage("A paused listener's events are parked").pauses();
        Audit.asked(who, "resume listener " + id);
        engine.consumers()
                .groups()
                .forEach(group -> engine.listeners().withAliases(id).forEach(name -> pauses.resume(group, name)));
        engine.consumers().applyPauses();
    }

    @Override
    public Job retireGroup(String group) {
        Names.check("group", group);
        Storage storage = engine.storage();
        List<GroupAdmin> transports = engine.providers().all().values().stream()
                .map(provider -> provider.groups())
                .toList();
        Runnable check = () -> {
            if ((storage != null && storage.maintenance().isRunning(group))
                    || transports.stream().anyMatch(transport -> transport.isReading(group))) {
                throw new Refused("Group " + group + " has a running instance. Stop it first.");
            }
        };
        if (transports.isEmpty()) {
            throw new Refused("In memory, nothing is kept for a group.");
        }
        Assert.isTrue(
                storage == null
                        || engine.providers().all().size() > 1
                        || !engine.providers().all().containsKey(Storage.PROVIDER)
                        || storage.maintenance().knows(group),
                () -> "Nothing is stored for a group '" + group + "'");
        check.run();
        return runner.submit(who, "retire group " + group, progress -> {
            check.run();
            for (DeadLetterSource topic : engine.providers().deadLetterTopicsOf(group)) {
                progress.expect(topic.count(DeadLetterFilter.all()));
                topic.apply(Action.DISCARD, DeadLetterFilter.all(), progress);
            }
            if (storage != null) {
                storage.maintenance().retireGroup(group, progress);
            }
            transports.forEach(transport -> transport.retire(group));
        });
    }

    @Override
    public Job retireListener(String listenerId) {
        Names.check("listener id", listenerId);
        Storage storage = engine.storage();
        Runnable check = () -> {
            if (engine.listeners().named(listenerId).isPresent()
                    || (storage != null
                            && engine.consumers().groups().stream()
                                    .anyMatch(group -> storage.inspection()
                                            .liveListeners(group)
                                            .contains(listenerId)))) {
                throw new Refused(
                        "A running instance still has the listener " + listenerId + ", by that id or as an alias.");
            }
        };
        check.run();
        Assert.isTrue(
                engine.consumers().paused().contains(listenerId)
                        || (storage != null
                                && engine.consumers().groups().stream()
                                        .anyMatch(group -> storage.inspection()
                                                .parkedListeners(group)
                                                .contains(listenerId)))
                        || engine.deadLetters().count(DeadLetterFilter.all().listener(listenerId)) > 0,
                () -> "Nothing is stored for a listener '" + listenerId + "'");
        return runner.submit(who, "retire listener " + listenerId, progress -> {
            check.run();
            if (storage != null) {
                engine.consumers()
                        .groups()
                        .forEach(group -> storage.maintenance().retireListener(group, listenerId, progress));
            }
            engine.deadLetters().apply(Action.DISCARD, DeadLetterFilter.all().listener(listenerId), progress);
        });
    }

    @Override
    public Job reset(String group, Instant time) {
        GroupReset reset = new GroupReset(engine, group, time);
        reset.check();
        return runner.submit(who, "reset group " + group + " to " + time, reset::run);
    }

    @Override
    public Job erase(String destination, String key) {
        String tenant = engine.tenants().current();
        DeadLetterFilter ofKey = DeadLetterFilter.all()
                .destination(Names.check("destination", destination))
                .key(Names.check("key", key));
        destinations.require(destination);
        Storage storage = engine.storage();
        String stored = TenantNames.qualify(tenant, key);
        return runner.submit(
                who, "erase one key of " + destination + (tenant == null ? "" : " for tenant " + tenant), progress -> {
                    if (storage != null) {
                        if (engine.tenants().hasOwnDatabase(tenant)) {
                            storage.ofTenant(tenant).erase(destination, stored, progress);
                        }
                        storage.maintenance().erase(destination, stored, progress);
                    }
                    engine.deadLetters()
                            .apply(
                                    Action.DISCARD,
                                    tenant == null ? ofKey.withoutTenant() : ofKey.tenant(tenant),
                                    progress);
                    try (Tenants.Scope entered = engine.tenants().enter(tenant)) {
                        announceErasure(destination, key, tenant);
                    }
                });
    }

    /** Other instances' views and journals learn of it from a tombstone, and so do those that are built later. */
    private void announceErasure(String destination, String key, @Nullable String tenant) {
        String stored = TenantNames.qualify(tenant, key);
        engine.monitor().erased(destination, stored);
        boolean isOwn = engine.settings()
                        .destinations()
                        .getOrDefault(destination, Destination.DEFAULTS)
                        .foreign()
                == null;
        if (isOwn
                && engine.providerOf(destination)
                        .flatMap(provider -> provider.transport().history())
                        .filter(history -> history.retentionKind(destination) != History.RetentionKind.FOR_A_WHILE)
                        .isPresent()) {
            EventEnvelope erasure = Erasure.of(destination, key);
            engine.pipeline()
                    .publish(
                            tenant == null
                                    ? erasure
                                    : erasure.toBuilder().tenant(tenant).build());
        }
        List<String> left = engine.monitor().stillHolding(destination, stored);
        if (!left.isEmpty()) {
            throw new Refused("The key has been erased, except from " + String.join(", and from ", left) + ".");
        }
    }

    @Override
    public boolean forget(String subject) {
        Encryption encryption = engine.payloads().encryption();
        if (!encryption.isConfigured()) {
            throw new Refused(
                    "There is no eda.master-key and no KeyWrapper bean, so nothing is encrypted, and nothing can be forgotten.");
        }
        Audit.asked(who, "forget one data subject");
        return encryption.forget(subject);
    }

    @Override
    public List<Job> jobs() {
        return runner.recent();
    }

    private Storage storage(String reason) {
        Storage storage = engine.storage();
        if (storage == null) {
            throw new Refused(reason + ", and that needs a database.");
        }
        return storage;
    }
}
