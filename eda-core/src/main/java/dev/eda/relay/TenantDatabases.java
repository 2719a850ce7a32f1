package dev.eda.relay;

import static java.util.Objects.requireNonNull;

import dev.eda.spi.Provider;
import dev.eda.spi.PublishTarget;
import dev.eda.spi.Sending;
import dev.eda.spi.Tenants;
import dev.eda.spi.Workload;
import dev.eda.store.Receipts;
import dev.eda.store.Storage;
import dev.eda.store.TenantStorage;
import dev.eda.workers.Loop;
import dev.eda.workers.PooledJob;
import dev.eda.workers.Problem;
import dev.eda.workers.Workers;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.util.function.SingletonSupplier;

/**
 * The tenants that have a database of their own. One loop gives their relays turns, each on a pooled thread, so that an
 * idle tenant holds neither a thread nor a connection, and one that is down holds up no other. Thread-safe.
 */
public final class TenantDatabases {

    private static final Duration LOOK_EVERY = Duration.ofSeconds(1);
    private static final Duration LAST_ROUNDS = Duration.ofSeconds(3);
    private static final Duration LONGEST_OPENING = Duration.ofSeconds(10);

    private static final int MAX_PROBLEMS = 20;

    private final Tenants tenants;
    private final @Nullable Storage storage;
    private final Map<String, TenantRelay.Shared> providers = new LinkedHashMap<>();
    private final CronEvents cronEvents;
    private final Workers workers;
    private final Loop loop;
    private final Map<String, TenantRelay> relays = new ConcurrentHashMap<>();
    private volatile Runnable onRecovery = () -> {};
    private final List<Consumer<String>> onOpen = new CopyOnWriteArrayList<>();

    /** Without a storage it has nothing to do. */
    public TenantDatabases(
            Tenants tenants,
            @Nullable Storage storage,
            Map<String, Provider> providers,
            CronEvents cronEvents,
            Workers workers) {
        this.tenants = tenants;
        this.storage = tenants.isDeclared() ? storage : null;
        this.cronEvents = cronEvents;
        this.workers = workers;
        this.loop = workers.loop("eda-tenant-relays", this::round);
        providers.forEach((name, provider) -> this.providers.put(
                name,
                new TenantRelay.Shared(
                        SingletonSupplier.of(() -> requireNonNull(storage).outbox(name))::obtain, provider.sending())));
        workers.clock().onAdvance(loop::wakeUp);
    }

    /** The action runs when a tenant's database answers again. */
    public void onRecovery(Runnable action) {
        onRecovery = action;
    }

    /** The action is part of opening each tenant's database. It must not throw. */
    public void onOpen(Consumer<String> action) {
        onOpen.add(action);
    }

    /** Null if that tenant's events for that provider go where all others do. */
    public @Nullable PublishTarget targetOf(@Nullable String tenant, String provider) {
        return storage != null && providers.containsKey(provider) && tenants.hasOwnDatabase(tenant)
                ? relayOf(tenant, Duration.ZERO).target(provider)
                : null;
    }

    /** As {@link Sending#sentSoFar}, with the tenant's own outbox if it has one. */
    public BooleanSupplier sentSoFar(@Nullable String tenant, String provider, Set<String> destinations) {
        return storage != null && tenants.hasOwnDatabase(tenant)
                ? relayOf(tenant, Duration.ZERO).sentSoFar(provider, destinations)
                : requireNonNull(providers.get(provider)).sending().sentSoFar(destinations);
    }

    public Receipts receipts(String tenant, String group) {
        return relayOf(tenant, Duration.ZERO).receipts(group);
    }

    /** False only for a tenant whose own database is known to be down. It is asked when a listener is about to need that. */
    public boolean isReachable(String tenant) {
        TenantRelay relay = relays.get(tenant);
        if (relay == null) {
            return true;
        }
        relay.watchClosely();
        return relay.trouble().isEmpty();
    }

    /**
     * Has the database of the thread's tenant opened before this manager's transaction takes a connection. Opening needs one too,
     * so if that were left to the first {@code publish}, transactions that hold all of a small pool would wait for each other.
     */
    public void awaitOpen(PlatformTransactionManager manager) {
        String tenant = storage != null && loop.isRunning() ? tenants.currentWithOwnDatabase() : null;
        TenantRelay relay = tenant == null ? null : relayOf(tenant, Duration.ZERO);
        if (relay != null && relay.isYetToOpen() && requireNonNull(storage).joins(manager)) {
            relay.announce();
            workers.waitUntil(() -> !relay.isYetToOpen(), LONGEST_OPENING);
        }
    }

    private TenantRelay relayOf(String tenant, Duration firstLook) {
        return relays.computeIfAbsent(
                tenant,
                unused -> new TenantRelay(
                        tenant,
                        () -> open(tenant),
                        providers,
                        cronEvents,
                        firstLook,
                        workers,
                        loop::wakeUp,
                        () -> onRecovery.run()));
    }

    private TenantStorage open(String tenant) {
        TenantStorage opened = requireNonNull(storage).ofTenant(tenant);
        onOpen.forEach(action -> action.accept(tenant));
        return opened;
    }

    public void start() {
        if (storage != null) {
            loop.start();
        }
    }

    /** What can't be moved in a few seconds stays for another instance, or the next start. */
    public void stop() {
        if (loop.isRunning()) {
            workers.waitUntil(() -> relays.values().stream().noneMatch(TenantRelay::isBehind), LAST_ROUNDS);
            loop.stop(LAST_ROUNDS);
        }
    }

    private Duration round() {
        Set<String> current = new TreeSet<>(tenants.withOwnDatabase());
        relays.keySet().removeIf(tenant -> !current.contains(tenant) && !tenants.hasOwnDatabase(tenant));
        Duration firstLook = Duration.ZERO;
        Duration wait = LOOK_EVERY;
        for (String tenant : current) {
            firstLook = relays.containsKey(tenant) ? firstLook : firstLook.plus(PooledJob.SPACING);
            wait = Collections.min(
                    List.of(wait, relayOf(tenant, firstLook).startIfDue(workers.executor("eda-tenant-relay-"))));
        }
        return wait;
    }

    public Workload workload() {
        return storage == null
                ? Workload.IDLE
                : new TreeSet<>(tenants.withOwnDatabase())
                        .stream()
                                .map(tenant -> relayOf(tenant, Duration.ZERO).workload())
                                .reduce(Workload.IDLE, Workload::and);
    }

    /** They are warnings, since the application goes on serving its other tenants. */
    public Stream<Problem> problems() {
        return new TreeMap<>(relays)
                .entrySet().stream()
                        .flatMap(relay -> relay.getValue().trouble().stream()
                                .map(trouble -> Problem.warning("The database of tenant " + relay.getKey() + " "
                                        + trouble + ", so its events wait")))
                        .limit(MAX_PROBLEMS);
    }
}
