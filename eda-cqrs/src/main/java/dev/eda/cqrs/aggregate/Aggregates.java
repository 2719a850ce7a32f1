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
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.Assert;
import org.springframework.util.ConcurrentLruCache;

/** Runs commands on aggregates, each under its aggregate's lock. Thread-safe. */
public final class Aggregates {

    private static final Duration MAX_WAIT_FOR_GROUP = Duration.ofMillis(50);
    private static final int TENANTS_WITH_GROUPS = 1_024;

    private final Events events;
    private final ModuleContext engine;
    private final boolean durable;

    /** A group's transaction is opened in its leader's tenant, so each tenant has groups of its own. */
    private final Function<@Nullable String, Optional<CommandGroups>> groupsOf;

    /** The streams of each thread's running commands. Their database locks are reentrant, and so don't stop that thread. */
    private final ThreadLocal<Set<String>> deciding = ThreadLocal.withInitial(HashSet::new);

    public Aggregates(Events events, ModuleContext engine) {
        this.events = events;
        this.engine = engine;
        this.durable = engine.settings().providersInUse().stream().noneMatch(EngineSettings::isInProcess)
                && engine.storage() != null;
        Optional<CommandGroups> withoutTenant = newGroups(events.sharedStores());
        ConcurrentLruCache<String, Optional<CommandGroups>> byTenant =
                new ConcurrentLruCache<>(TENANTS_WITH_GROUPS, tenant -> newGroups(events.stores()));
        this.groupsOf = tenant -> tenant == null ? withoutTenant : byTenant.get(tenant);
    }

    private Optional<CommandGroups> newGroups(CqrsStores stores) {
        return durable && stores.streamStore() instanceof StreamStore.BulkLocking streamStore
                ? Optional.of(new CommandGroups(events, streamStore, engine, MAX_WAIT_FOR_GROUP))
                : Optional.empty();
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
        CqrsStores stores = events.stores();
        CommandGroups groups =
                mayShareCommit ? groupsOf.apply(engine.tenants().entered()).orElse(null) : null;
        if (groups == null || !groups.run(execution)) {
            stores.locked(() -> lock(stores, lockKey, execution.stream), head -> runAlone(execution, head, usesBeans));
        }
        return execution.result().stored();
    }

    private static StreamStore.Head lock(CqrsStores stores, @Nullable String lockKey, String stream) {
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
