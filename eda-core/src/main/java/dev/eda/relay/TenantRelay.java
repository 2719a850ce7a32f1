package dev.eda.relay;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.eda.EventEnvelope;
import dev.eda.spi.PublishTarget;
import dev.eda.spi.Sending;
import dev.eda.spi.Workload;
import dev.eda.store.OutboxStore;
import dev.eda.store.Receipts;
import dev.eda.store.TenantStorage;
import dev.eda.workers.Interval;
import dev.eda.workers.PooledJob;
import dev.eda.workers.Stopwatch;
import dev.eda.workers.Workers;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.util.function.SingletonSupplier;

/**
 * Moves the events of one tenant from its own database to the shared outbox, whose relay does the rest. It has no
 * thread, and looks less and less often while the tenant is idle. Thread-safe.
 */
final class TenantRelay {

    private static final Log log = LogFactory.getLog(TenantRelay.class);
    private static final Duration WHILE_IN_USE = Duration.ofSeconds(1);
    private static final Duration PRUNE_EVERY = Duration.ofMinutes(5);

    /** A database that takes this long to give a connection and answer counts as down. */
    private static final Duration SLOWEST_ANSWER = Duration.ofSeconds(2);

    /** One provider's outbox in the shared database. */
    record Shared(Supplier<OutboxStore> outbox, Sending sending) {}

    private record Outbox(OutboxStore store, PublishTarget target, Shared shared) {}

    private record Opened(TenantStorage storage, Map<String, Outbox> outboxes) {}

    private final String tenant;
    private final Supplier<Opened> opened;
    private final Map<String, Receipts> receipts = new ConcurrentHashMap<>();
    private final CronEvents cronEvents;
    private final Workers workers;
    private final PooledJob job;
    private final Interval pruning;

    private volatile boolean isOpen;
    private volatile Instant nextTimer = Instant.MAX;
    private volatile @Nullable Stopwatch sinceAsked;

    /** The first look comes after the given time, unless there is a reason for one before. */
    TenantRelay(
            String tenant,
            Supplier<TenantStorage> storage,
            Map<String, Shared> providers,
            CronEvents cronEvents,
            Duration firstLook,
            Workers workers,
            Runnable wakeLoop,
            Runnable onRecovery) {
        this.tenant = tenant;
        this.cronEvents = cronEvents;
        this.workers = workers;
        this.job = new PooledJob(
                "The database of tenant " + tenant, () -> round(onRecovery), firstLook, workers, wakeLoop);
        this.pruning = workers.every(PRUNE_EVERY);
        this.opened = SingletonSupplier.of(() -> open(storage.get(), providers))::obtain;
    }

    private Opened open(TenantStorage storage, Map<String, Shared> providers) {
        Map<String, Outbox> outboxes = new LinkedHashMap<>();
        providers.forEach((name, shared) -> {
            OutboxStore store = storage.outbox(name);
            outboxes.put(
                    name,
                    new Outbox(
                            store,
                            store.publishTarget(readerFor(shared.sending().publishTarget())),
                            shared));
        });
        isOpen = true;
        return new Opened(storage, outboxes);
    }

    private OutboxStore.Reader readerFor(PublishTarget next) {
        return new OutboxStore.Reader() {
            @Override
            public long maxEventSize() {
                return next.maxEventSize();
            }

            @Override
            public void check(EventEnvelope event) {
                next.admit(event, null);
            }

            @Override
            public void committed(boolean someDelayed) {
                announce();
            }
        };
    }

    void announce() {
        job.wakeUp();
    }

    PublishTarget target(String provider) {
        return requireNonNull(opened.get().outboxes().get(provider)).target();
    }

    /** As {@link Sending#sentSoFar}. A row is deleted here only once the shared outbox has it. */
    BooleanSupplier sentSoFar(String provider, Set<String> destinations) {
        Outbox outbox = requireNonNull(opened.get().outboxes().get(provider));
        long last = outbox.store().newest(destinations, Long.MAX_VALUE);
        if (last != 0) {
            announce();
        }
        SingletonSupplier<BooleanSupplier> shared =
                SingletonSupplier.of(() -> outbox.shared().sending().sentSoFar(destinations));
        return () -> (last == 0 || outbox.store().newest(destinations, last) == 0)
                && shared.obtain().getAsBoolean();
    }

    /** Has an outage noticed soon. */
    void watchClosely() {
        job.lookWithin(WHILE_IN_USE);
    }

    /** Whether the database has neither been opened nor failed. */
    boolean isYetToOpen() {
        return !isOpen && job.failure().isEmpty();
    }

    Receipts receipts(String group) {
        TenantStorage storage = opened.get().storage();
        return receipts.computeIfAbsent(group, storage::receipts);
    }

    /** Why the database counts as down; nothing if it doesn't. */
    Optional<String> trouble() {
        Stopwatch asked = sinceAsked;
        return asked != null && asked.hasReached(SLOWEST_ANSWER) ? Optional.of("doesn't answer") : job.failure();
    }

    /** As {@link PooledJob#startIfDue}, and also when a timer is due. */
    Duration startIfDue(Executor executor) {
        Instant now = workers.clock().now();
        Instant timer = nextTimer;
        if (!timer.isAfter(now) && !job.isRunning()) {
            job.wakeUp();
        }
        Duration wait = job.startIfDue(executor);
        return timer.isAfter(now) && timer.isBefore(now.plus(wait)) ? Duration.between(now, timer) : wait;
    }

    /** Whether this instance has committed events that may not have been moved. */
    boolean isBehind() {
        return job.failure().isEmpty() && (job.isWanted() || job.isRunning());
    }

    /** The action runs if the database has been down, and answers again. */
    private boolean round(Runnable onRecovery) {
        boolean active = false;
        Stopwatch asked = workers.stopwatch();
        sinceAsked = asked;
        Map<Outbox, OutboxStore.Status> statuses = new LinkedHashMap<>();
        try {
            opened.get()
                    .outboxes()
                    .values()
                    .forEach(outbox -> statuses.put(outbox, outbox.store().status(true)));
        } finally {
            sinceAsked = null;
        }
        boolean wasDown = job.failure().isPresent() || asked.hasReached(SLOWEST_ANSWER);
        Instant soonest = Instant.MAX;
        for (Map.Entry<Outbox, OutboxStore.Status> found : statuses.entrySet()) {
            Instant due = requireNonNullElse(found.getValue().nextDelayed(), Instant.MAX);
            Instant now = workers.clock().now();
            boolean released = !due.isAfter(now) && found.getKey().store().releaseDue(now, cronEvents) > 0;
            soonest = Collections.min(
                    List.of(soonest, due.isAfter(now) || released ? due : now.plus(Relay.WHILE_LOCKED)));
            if (released || found.getValue().hasRows()) {
                active = true;
                move(found.getKey());
            }
        }
        nextTimer = soonest;
        job.clearFailure();
        if (wasDown) {
            log.info("The database of tenant " + tenant + " answers again");
            onRecovery.run();
        }
        AtomicBoolean leavesMore = new AtomicBoolean();
        pruning.runIfDue(() -> leavesMore.set(opened.get().storage().prune()));
        if (leavesMore.get()) {
            pruning.expire();
            announce();
        }
        return active;
    }

    /** If it is cut short before the delete, the shared outbox recognizes the rows the next time. */
    private void move(Outbox outbox) {
        OutboxStore.Batch batch = outbox.store().oldest(Relay.BATCH);
        if (!batch.ids().isEmpty()) {
            outbox.shared().outbox().get().takeOver(batch);
            outbox.shared().sending().wakeUp();
            outbox.store().delete(batch.ids());
        }
        if (batch.full()) {
            announce();
        }
    }

    /** A database that is down can't be waited for. */
    Workload workload() {
        if (trouble().isPresent()) {
            return Workload.IDLE;
        }
        Workload workload = opened.get().outboxes().values().stream()
                .map(outbox -> outbox.store().status(true))
                .map(status -> new Workload(status.needsRound(workers.clock().now()), null, status.nextDelayed()))
                .reduce(Workload.IDLE, Workload::and);
        if (workload.busy()) {
            announce();
        }
        return workload;
    }
}
