package dev.eda.operate;

import dev.eda.DeadLetterFilter;
import dev.eda.EdaOperations;
import dev.eda.Job;
import dev.eda.Names;
import dev.eda.deliver.AllDeadLetters;
import dev.eda.deliver.DeadLetterSource;
import dev.eda.listener.ListenerRegistry;
import dev.eda.spi.GroupAdmin;
import dev.eda.spi.Listener;
import dev.eda.spi.Pauses;
import dev.eda.spi.Progress;
import dev.eda.spi.Storage;
import dev.eda.spi.Workers;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.springframework.util.Assert;

/** The operations, on behalf of one person or program. */
public record Operations(
        Buses buses,
        AllDeadLetters deadLetters,
        ListenerRegistry listeners,
        KnownDestinations destinations,
        Jobs runner,
        Workers workers,
        BiConsumer<String, String> onErased,
        String who)
        implements EdaOperations {

    @Override
    public EdaOperations by(String name) {
        return new Operations(buses, deadLetters, listeners, destinations, runner, workers, onErased, name);
    }

    @Override
    public boolean replay(String deadLetterId) {
        Audit.asked(who, "replay dead letter " + deadLetterId);
        return deadLetters.replay(deadLetterId);
    }

    @Override
    public Job replay(DeadLetterFilter filter) {
        return runner.submit(who, "replay " + Audit.describe(filter), progress -> {
            progress.expect(deadLetters.count(filter));
            deadLetters.parts().forEach(part -> part.replay(filter, progress));
        });
    }

    @Override
    public boolean discard(String deadLetterId) {
        Audit.asked(who, "discard dead letter " + deadLetterId);
        return deadLetters.discard(deadLetterId);
    }

    @Override
    public Job discard(DeadLetterFilter filter) {
        return runner.submit(
                who, "discard " + Audit.describe(filter), progress -> discard(deadLetters.parts(), filter, progress));
    }

    private static void discard(List<DeadLetterSource> sources, DeadLetterFilter filter, Progress progress) {
        sources.forEach(source -> progress.expect(source.count(filter)));
        sources.forEach(source -> source.discard(filter, progress));
    }

    @Override
    public void pause(String listenerId) {
        Listener listener = local(listenerId)
                .orElseThrow(
                        () -> new IllegalArgumentException("This application has no listener '" + listenerId + "'"));
        String group = buses.groupOf(listener)
                .orElseThrow(() ->
                        new Refused("A broadcast listener has no parking to keep its events in while it is paused."));
        Pauses pauses = storage("A paused listener's events are parked").pauses();
        Audit.asked(who, "pause listener " + listener.id());
        pauses.pause(group, listener.id());
        buses.applyPauses();
    }

    @Override
    public void resume(String listenerId) {
        String id = local(listenerId).map(Listener::id).orElse(listenerId);
        Assert.isTrue(
                local(id).isPresent() || buses.paused().contains(id),
                () -> "This application has no listener '" + listenerId + "'");
        Pauses pauses = storage("A paused listener's events are parked").pauses();
        Audit.asked(who, "resume listener " + id);
        buses.groups().forEach(group -> pauses.resume(group, id));
        buses.applyPauses();
    }

    @Override
    public Job retireGroup(String group) {
        Names.check("group", group);
        Storage storage = buses.storage();
        List<GroupAdmin> transports = buses.providers().values().stream()
                .map(provider -> provider.transport().groups())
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
                        || buses.providers().size() > 1
                        || !buses.providers().containsKey(Storage.PROVIDER)
                        || storage.maintenance().knows(group),
                () -> "Nothing is stored for a group '" + group + "'");
        check.run();
        return runner.submit(who, "retire group " + group, progress -> {
            check.run();
            discard(buses.deadLetterTopicsOf(group), DeadLetterFilter.all(), progress);
            if (storage != null) {
                storage.maintenance().retireGroup(group, progress);
            }
            transports.forEach(transport -> transport.retire(group));
        });
    }

    @Override
    public Job retireListener(String listenerId) {
        Names.check("listener id", listenerId);
        Storage storage = buses.storage();
        Runnable check = () -> {
            if (local(listenerId).isPresent()
                    || (storage != null
                            && buses.groups().stream()
                                    .anyMatch(group -> storage.inspection()
                                            .liveListeners(group)
                                            .contains(listenerId)))) {
                throw new Refused(
                        "A running instance still has the listener " + listenerId + ", by that id or as an alias.");
            }
        };
        check.run();
        Assert.isTrue(
                buses.paused().contains(listenerId)
                        || (storage != null
                                && buses.groups().stream()
                                        .anyMatch(group -> storage.inspection()
                                                .parkedListeners(group)
                                                .contains(listenerId)))
                        || deadLetters.count(DeadLetterFilter.all().listener(listenerId)) > 0,
                () -> "Nothing is stored for a listener '" + listenerId + "'");
        return runner.submit(who, "retire listener " + listenerId, progress -> {
            check.run();
            if (storage != null) {
                buses.groups().forEach(group -> storage.maintenance().retireListener(group, listenerId, progress));
            }
            discard(deadLetters.parts(), DeadLetterFilter.all().listener(listenerId), progress);
        });
    }

    @Override
    public Job reset(String group, Instant time) {
        GroupReset reset = new GroupReset(buses, workers, group, time);
        reset.check();
        return runner.submit(who, "reset group " + group + " to " + time, reset::run);
    }

    @Override
    public Job erase(String destination, String key) {
        DeadLetterFilter filter = DeadLetterFilter.all()
                .destination(Names.check("destination", destination))
                .key(Names.check("key", key));
        destinations.require(destination);
        Storage storage = buses.storage();
        return runner.submit(who, "erase one key of " + destination, progress -> {
            if (storage != null) {
                storage.maintenance().erase(destination, key, progress);
            }
            discard(deadLetters.parts(), filter, progress);
            onErased.accept(destination, key);
        });
    }

    @Override
    public List<Job> jobs() {
        return runner.recent();
    }

    private Optional<Listener> local(String name) {
        return listeners.listeners().stream()
                .filter(listener -> listener.isNamed(name))
                .findFirst();
    }

    private Storage storage(String reason) {
        Storage storage = buses.storage();
        if (storage == null) {
            throw new Refused(reason + ", and that needs a database.");
        }
        return storage;
    }
}
