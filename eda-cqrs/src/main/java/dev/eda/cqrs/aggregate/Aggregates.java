package dev.eda.cqrs.aggregate;

import dev.eda.EventEnvelope;
import dev.eda.cqrs.StoredEvent;
import dev.eda.cqrs.store.Append;
import dev.eda.cqrs.store.CqrsStores;
import dev.eda.cqrs.store.Events;
import dev.eda.cqrs.store.StreamStore;
import dev.eda.engine.EngineSettings;
import dev.eda.engine.ModuleContext;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.Assert;

/** Runs commands on aggregates, each under its aggregate's lock. Thread-safe. */
public final class Aggregates {

    private static final Duration MAX_WAIT_FOR_GROUP = Duration.ofMillis(50);

    private final Events events;
    private final ModuleContext engine;
    private final CqrsStores stores;
    private final @Nullable CommandGroups groups;

    /** The streams of each thread's running commands. Their database locks are reentrant, and so don't stop that thread. */
    private final ThreadLocal<Set<String>> deciding = ThreadLocal.withInitial(HashSet::new);

    public Aggregates(Events events, ModuleContext engine) {
        this.events = events;
        this.engine = engine;
        this.stores = events.stores();
        boolean durable = engine.settings().providersInUse().stream().noneMatch(EngineSettings::isInProcess)
                && engine.storage() != null;
        this.groups = durable && stores.streamStore() instanceof StreamStore.BulkLocking streamStore
                ? new CommandGroups(events, streamStore, engine, MAX_WAIT_FOR_GROUP)
                : null;
    }

    /**
     * Returns the command's events.
     *
     * @param usesBeans whether its handler may write something else, which must then share its transaction
     */
    public List<StoredEvent> run(
            Repository repository, EventEnvelope command, @Nullable String lockKey, boolean usesBeans) {
        Execution execution = new Execution(repository, command, events);
        boolean mayShareCommit =
                lockKey == null && !usesBeans && !TransactionSynchronizationManager.isSynchronizationActive();
        Assert.state(
                !deciding.get().contains(execution.stream),
                () -> "The command '" + command.eventType() + "' is for the "
                        + repository.model().type()
                        + " that is still deciding on the command that sent it. Return the events of both, or send it from a listener.");
        if (groups == null || !mayShareCommit || !groups.run(execution)) {
            stores.locked(() -> lock(lockKey, execution.stream), head -> runAlone(execution, head, usesBeans));
        }
        return execution.result().stored();
    }

    private StreamStore.Head lock(@Nullable String lockKey, String stream) {
        if (lockKey != null) {
            stores.streamStore().lock(lockKey);
        }
        return stores.streamStore().lockStream(stream);
    }

    private Append runAlone(Execution execution, StreamStore.Head head, boolean usesBeans) {
        Instance instance = execution.repository.take(execution.stream, head);
        deciding.get().add(execution.stream);
        try {
            execution.run(instance, engine.pipeline()::publishAll);
        } finally {
            deciding.get().remove(execution.stream);
        }
        // A failure is thrown here, and rolls back. But a rejection that has written nothing lets the caller's
        // transaction go on.
        Append append = execution.isRejected() && !usesBeans ? Append.NONE : execution.result();
        events.insert(List.of(append));
        execution.repository.giveBack(execution.stream, instance);
        return append;
    }
}
