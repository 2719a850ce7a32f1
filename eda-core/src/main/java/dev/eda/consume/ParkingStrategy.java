package dev.eda.consume;

import dev.eda.deliver.CircuitBreaker;
import dev.eda.deliver.ConsumerContext;
import dev.eda.deliver.Delivery;
import dev.eda.deliver.DeliveryPolicy;
import dev.eda.deliver.ParkedChains;
import dev.eda.deliver.PausePolicy;
import dev.eda.deliver.RetrySchedule;
import dev.eda.listener.Recipient;
import dev.eda.listener.Routes;
import dev.eda.spi.Chain;
import dev.eda.spi.Parking;
import dev.eda.spi.Partition;
import dev.eda.spi.Roster;
import dev.eda.spi.Workload;
import java.time.Duration;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Consuming as one of a group, with all that waits kept in the group's parking. */
final class ParkingStrategy implements RetryStrategy {

    private static final Log log = LogFactory.getLog(ParkingStrategy.class);

    private final String group;
    private final Parking parking;
    private final Roster roster;
    private final Supplier<Routes> localRoutes;
    private final ParkedChains held;
    private final DueTimes dueTimes;
    private final ParkingDispatcher dispatcher;
    private final ParkedRunner runner;
    private final PausePolicy pauses;
    private final CircuitBreaker breaker;
    private final Executor executor;
    private final Set<String> reportedOrphans = new HashSet<>();

    private Set<Roster.Member> others = Set.of();
    private Routes local;
    private volatile Routes routes;
    private boolean adoptionDue;
    private @Nullable CompletableFuture<Void> loading;

    ParkingStrategy(
            GroupConsumer consumer,
            String group,
            Parking parking,
            Roster roster,
            Supplier<Routes> localRoutes,
            Delivery delivery,
            ConsumerContext context) {
        this.group = group;
        this.parking = parking;
        this.roster = roster;
        this.localRoutes = localRoutes;
        this.local = localRoutes.get();
        this.routes = local;
        this.held = new ParkedChains(parking);
        this.dueTimes = new DueTimes(context.clock(), consumer::wakeUp);
        this.executor = context.executor();
        RetrySchedule schedule = new RetrySchedule(context.retries(), ConsumerContext.RETRIES_PARKED);
        this.pauses = new PausePolicy(dueTimes::lookNow);
        this.breaker = new CircuitBreaker(context.breaker(), schedule, context.clock(), dueTimes::expect);
        DeliveryPolicy policy = pauses.around(breaker);
        this.dispatcher = new ParkingDispatcher(parking, held, policy, schedule, dueTimes, delivery, context);
        this.runner = new ParkedRunner(parking, held, dispatcher, policy, dueTimes, () -> routes, context);
    }

    @Override
    public Dispatcher dispatcher() {
        return dispatcher;
    }

    @Override
    public void checkStore() {
        parking.holds(new Chain("", "", ""));
    }

    /** The roster is read after the fetch, so it has every listener that was registered before these events. */
    @Override
    public Routes afterFetch(Windows windows, boolean fetched) {
        boolean gained = windows.takeGained();
        boolean beat = roster.heartbeat();
        boolean changed = refreshRoutes(gained || beat || fetched ? roster.others() : others);
        adoptionDue |= gained || changed;
        return routes;
    }

    /** Reading a large parking table can take longer than a lease lasts, so another thread does it. */
    @Override
    public boolean awaitReady(Windows windows, BooleanSupplier keepPartitions) {
        while (loading != null || adoptionDue || held.isStale()) {
            CompletableFuture<Void> load = loading != null ? loading : startLoading(windows);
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

    private CompletableFuture<Void> startLoading(Windows windows) {
        boolean adopts = adoptionDue;
        adoptionDue = false;
        Set<Partition> owned = windows.where(Window::isOpen);
        CompletableFuture<Void> load = CompletableFuture.runAsync(
                () -> {
                    if (adopts) {
                        adopt(owned);
                    }
                    held.reload();
                },
                executor);
        var unused = load.whenComplete((done, failure) -> windows.receiver().wakeUp());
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
        Map<String, Long> rows = parking.adopt(
                partitions, id -> routes.named(id).map(Recipient::subscriberId).orElse(id));
        rows.forEach((id, count) -> {
            if (routes.named(id).isEmpty() && reportedOrphans.add(id)) {
                log.warn("Group " + group + " has at least " + count + " parked event(s) for the listener '" + id
                        + "', which no running instance has. If it was renamed, add aliases = \"" + id
                        + "\" to its @EdaListener, and they will be delivered.");
            }
        });
        dueTimes.lookNow();
    }

    @Override
    public Duration submitDue(Windows windows, Lanes lanes) {
        if (dueTimes.takeDue()) {
            runner.submitDue(windows, lanes);
        }
        return dueTimes.untilNext();
    }

    @Override
    public void lookAtParking() {
        dueTimes.lookNow();
    }

    @Override
    public void pauseOnly(Set<String> listenerIds) {
        pauses.pauseOnly(listenerIds);
    }

    @Override
    public Set<String> tripped() {
        return routes.localIds().stream()
                .filter(id -> breaker.blockedUntil(id).isPresent()
                        && pauses.blockedUntil(id).isEmpty())
                .collect(Collectors.toSet());
    }

    @Override
    public boolean wantsMore() {
        return true;
    }

    @Override
    public Workload workload(Windows windows) {
        return runner.workload(windows);
    }
}
