package dev.eda.cqrs.aggregate;

import static java.util.Objects.requireNonNull;

import dev.eda.cqrs.store.Append;
import dev.eda.cqrs.store.Events;
import dev.eda.cqrs.store.StreamStore;
import dev.eda.engine.ModuleContext;
import dev.eda.jdbc.GroupCommit;
import dev.eda.spi.Monitor;
import dev.eda.spi.Outgoing;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * Runs commands that arrive together in one transaction.
 *
 * <p>The group's leader locks and loads all their aggregates, and afterwards stores their events. In between, each
 * caller runs its own handler on its own thread, once. A command that no leader takes soon, or whose aggregate is
 * locked elsewhere, is left to run alone, so none holds up another for long.
 */
final class CommandGroups {

    private final Events events;
    private final StreamStore.BulkLocking streamStore;
    private final ModuleContext engine;
    private final GroupCommit<Execution> groupCommit;

    CommandGroups(Events events, StreamStore.BulkLocking streamStore, ModuleContext engine, Duration maxWait) {
        this.events = events;
        this.streamStore = streamStore;
        this.engine = engine;
        this.groupCommit = new GroupCommit<>(engine.workers(), maxWait, group -> {
            group.gather();
            events.stores().transaction(() -> runAll(group));
        });
    }

    /** Returns false if the command's handler hasn't been called. */
    boolean run(Execution execution) {
        try {
            groupCommit.run(execution);
        } catch (RuntimeException | Error e) {
            // Otherwise the command runs alone, and meets the failure there if that lasts.
            if (execution.hasRun()) {
                throw e;
            }
        }
        // The leader doesn't report these, since monitors credit an event to the handler that the thread is running.
        execution.result().events().forEach(event -> engine.monitor().published(event.envelope()));
        return execution.hasRun();
    }

    private List<Append> runAll(GroupCommit<Execution>.Group group) {
        // The others join only now that there is a connection, since they may have been holding the pool's last ones.
        Map<String, Repository> repositories = new LinkedHashMap<>();
        group.takeRequests().forEach(execution -> repositories.put(execution.stream, execution.repository));
        Map<String, Instance> instances = new HashMap<>();
        lock(List.copyOf(repositories.keySet()))
                .forEach((stream, head) -> instances.put(
                        stream, requireNonNull(repositories.get(stream)).take(stream, head)));

        Queue<Append> inOrder = new ConcurrentLinkedQueue<>();
        group.onCallersThreads(execution -> decide(execution, instances.get(execution.stream), inOrder));

        List<Append> appends = List.copyOf(inOrder);
        events.insert(appends, streamStore::insertWithCommit);
        instances.forEach(
                (stream, instance) -> requireNonNull(repositories.get(stream)).giveBack(stream, instance));
        List<Outgoing> outgoing =
                appends.stream().flatMap(append -> append.events().stream()).toList();
        engine.pipeline().publishPrepared(outgoing, Monitor.NONE);
        return appends;
    }

    /** A group with one aggregate waits for its lock. Left alone, its callers would hold it in turns, and never form a group again. */
    private Map<String, StreamStore.Head> lock(List<String> streams) {
        return streams.size() == 1
                ? Map.of(streams.get(0), streamStore.lockStream(streams.get(0)))
                : streamStore.tryLockStreams(streams);
    }

    private void decide(Execution execution, @Nullable Instance instance, Queue<Append> inOrder) {
        if (instance == null) {
            return;
        }
        synchronized (instance) {
            if (!instance.invalid) {
                inOrder.add(execution.run(
                        instance,
                        decision -> decision.stream()
                                .map(engine.pipeline()::prepare)
                                .toList()));
            }
        }
    }
}
