package dev.eda.consume;

import dev.eda.deliver.CircuitBreaker;
import dev.eda.deliver.ConsumerContext;
import dev.eda.deliver.DeliveryPolicy;
import dev.eda.deliver.Dispatcher;
import dev.eda.deliver.GroupReceipts;
import dev.eda.deliver.ParkedChains;
import dev.eda.deliver.PausePolicy;
import dev.eda.deliver.RetrySchedule;
import dev.eda.deliver.TenantDatabasePolicy;
import dev.eda.listener.Recipient;
import dev.eda.listener.Routes;
import dev.eda.relay.TenantDatabases;
import dev.eda.schedule.Scheduler;
import dev.eda.spi.Listener;
import dev.eda.spi.Workload;
import dev.eda.store.Chain;
import dev.eda.store.Parking;
import dev.eda.store.Roster;
import dev.eda.store.Storage;
import dev.eda.transport.Partition;
import dev.eda.transport.Received;
import dev.eda.workers.Problem;
import dev.eda.workers.Workers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Consuming as one of a group, with all that waits kept in the group's parking. */
final class ParkingStrategy implements RetryStrategy {

    private static final Log log = LogFactory.getLog(ParkingStrategy.class);

    private final String group;
    private final Windows windows;
    private final Roster roster;
    private final Supplier<Routes> localRoutes;
    private final GroupParking parking;
    private final Dispatcher dispatcher;
    private final GroupReceipts receipts;
    private final ParkedRunner runner;
    private final Overflow overflow;
    private final PausePolicy pauses;
    private final CircuitBreaker breaker;
    private final Executor executor;
    private final Set<String> reportedAbsent = new HashSet<>();
    private final Set<String> reportedOrphans = new HashSet<>();

    private Set<Roster.Member> others = Set.of();
    private Routes local;
    private volatile Routes routes;
    private boolean adoptionDue;
    private @Nullable CompletableFuture<Void> loading;

    ParkingStrategy(
            String group,
            Windows windows,
            Scheduler scheduler,
            Storage storage,
            TenantDatabases tenantDatabases,
            Roster roster,
            Supplier<Routes> localRoutes,
            ConsumerContext context) {
        this.group = group;
        this.windows = windows;
        this.roster = roster;
        this.localRoutes = localRoutes;
        this.local = localRoutes.get();
        this.routes = local;
        Workers workers = context.workers();
        this.executor = workers.listenerThreads();

        DueTimes dueTimes = new DueTimes(context.clock(), windows::wakeUp);
        RetrySchedule schedule = context.schedule(ConsumerContext.RETRIES_PARKED);
        this.pauses = new PausePolicy(dueTimes::lookNow);
        this.breaker = new CircuitBreaker(context.breaker(), schedule, context.clock(), dueTimes::expect);
        DeliveryPolicy policy = pauses.around(
                context.tenants().isDeclared()
                        ? new TenantDatabasePolicy(tenantDatabases::isReachable).around(breaker)
                        : breaker);
        this.receipts = new GroupReceipts(
                storage.receipts(group), tenant -> tenantDatabases.receipts(tenant, group), context.tenants(), workers);
        this.dispatcher = new Dispatcher(
                context.delivery(receipts, storage.rates(group)), policy, schedule, context, Listener::isTransactional);

        Parking store = storage.parking(group);
        ParkedChains chains = new ParkedChains(store);
        RowLeases leases = new RowLeases(store, workers);
        this.parking = new GroupParking(
                store,
                chains,
                new ParkingWriter(group, chains, leases, dueTimes, workers),
                leases,
                new ListenerOrder(store, policy, () -> routes, dueTimes),
                new CrashGuard(workers),
                dueTimes,
                () -> routes,
                context);
        this.runner = new ParkedRunner(parking, dispatcher, policy, scheduler, windows);
        this.overflow = new Overflow(windows, scheduler, workers);
    }

    @Override
    public FetchedTask newTask(FetchedEvent event, Recipient recipient, Window.Slot slot) {
        if (!recipient.local() && reportedAbsent.add(recipient.listener().id())) {
            log.warn("This instance has no listener '" + recipient.listener().id()
                    + "', so its events are parked until one that has it takes them over");
        }
        return new ParkingTask(dispatcher, parking, event, recipient, slot);
    }

    @Override
    public void start() {
        parking.writer().start();
    }

    @Override
    public void checkStore() {
        parking.store().holds(new Chain("", "", ""));
    }

    @Override
    public void stop() {
        parking.writer().stop();
    }

    /** The roster is read after the fetch, so it has every listener that was registered before these events. */
    @Override
    public Routes afterFetch(boolean fetched) {
        boolean gained = windows.takeGained();
        boolean beat = roster.heartbeat();
        boolean changed = refreshRoutes(gained || beat || fetched ? roster.others() : others);
        adoptionDue |= gained || changed;
        return routes;
    }

    @Override
    public Routes latestRoutes() {
        adoptionDue |= refreshRoutes(roster.others());
        return routes;
    }

    @Override
    public void beforeSubmit(List<FetchedTask> tasks) {
        Map<String, List<Received>> byListener = new LinkedHashMap<>();
        for (FetchedTask task : tasks) {
            Listener listener = task.recipient().listener();
            if (receipts.looksUp(listener)) {
                byListener
                        .computeIfAbsent(listener.id(), unused -> new ArrayList<>())
                        .add(task.fetched.received);
            }
        }
        byListener.forEach(receipts::lookUp);
    }

    /** Reading a large parking table can take longer than a lease lasts, so another thread does it. */
    @Override
    public boolean awaitReady(BooleanSupplier keepPartitions) {
        while (loading != null || adoptionDue || parking.chains().isStale()) {
            CompletableFuture<Void> load = loading != null ? loading : startLoading();
            loading = load;
            while (!load.isDone()) {
                if (!keepPartitions.getAsBoolean()) {
                    return false;
                }
                roster.heartbeat();
            }
            loading = null;
            load.join();
            adoptionDue |= windows.takeGained();
        }
        return true;
    }

    private CompletableFuture<Void> startLoading() {
        boolean adopts = adoptionDue;
        adoptionDue = false;
        Set<Partition> owned = windows.where(Window::isOpen);
        CompletableFuture<Void> load = CompletableFuture.runAsync(
                () -> {
                    if (adopts) {
                        adopt(owned);
                        parking.crashes().noteCrashes(roster.recentCrashes());
                    }
                    parking.chains().reload();
                },
                executor);
        var unused = load.whenComplete((done, failure) -> windows.wakeUp());
        return load;
    }

    private boolean refreshRoutes(Set<Roster.Member> latestOthers) {
        Routes latestLocal = localRoutes.get();
        if (latestLocal.equals(local) && latestOthers.equals(others)) {
            return false;
        }
        local = latestLocal;
        others = latestOthers;
        routes = local.with(others);
        return true;
    }

    /** An orphan gets a chain of its own, so that a removed listener doesn't hold up the rest of its bean for good. */
    private void adopt(Set<Partition> partitions) {
        Map<String, Long> rows = parking.store()
                .adopt(
                        partitions,
                        id -> routes.named(id).map(Recipient::subscriberId).orElse(id));
        rows.forEach((id, count) -> {
            if (routes.named(id).isEmpty() && reportedOrphans.add(id)) {
                log.warn("Group " + group + " has at least " + count + " parked event(s) for the listener '" + id
                        + "', which no running instance has. If it was renamed, add aliases = \"" + id
                        + "\" to its @EdaListener, and they will be delivered.");
            }
        });
        parking.dueTimes().lookNow();
    }

    @Override
    public Duration upkeep() {
        overflow.relieve(() -> local.localIds().size() > 1);
        if (parking.dueTimes().takeDue()) {
            runner.submitDue();
        }
        return parking.dueTimes().untilNext();
    }

    @Override
    public void letGo(Window window) {
        overflow.evict(window, task -> true);
    }

    @Override
    public boolean isBusy() {
        return !parking.writer().isIdle() || !parking.leases().isEmpty();
    }

    @Override
    public Stream<Problem> problems() {
        return breaker.problems();
    }

    @Override
    public void lookAtParking() {
        parking.dueTimes().lookNow();
    }

    @Override
    public void pauseOnly(Set<String> listenerIds) {
        pauses.pauseOnly(listenerIds);
    }

    @Override
    public Set<String> tripped() {
        return Stream.concat(
                        routes.localIds().stream()
                                .filter(id -> breaker.blockedUntil(id).isPresent()
                                        && pauses.blockedUntil(id).isEmpty()),
                        breaker.blockedForTenants())
                .collect(Collectors.toSet());
    }

    @Override
    public Workload workload() {
        return parking.writer().isIdle() ? runner.workload() : Workload.BUSY;
    }
}
