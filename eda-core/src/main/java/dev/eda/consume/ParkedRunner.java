package dev.eda.consume;

import dev.eda.deliver.ConsumerContext;
import dev.eda.deliver.DeliveryPolicy;
import dev.eda.deliver.EventReader;
import dev.eda.deliver.ParkedChains;
import dev.eda.listener.Recipient;
import dev.eda.listener.Route;
import dev.eda.listener.Routes;
import dev.eda.spi.EngineClock;
import dev.eda.spi.Message;
import dev.eda.spi.ParkedEvent;
import dev.eda.spi.Parking;
import dev.eda.spi.Partition;
import dev.eda.spi.Workload;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Finds the parked events that are due, and runs each chain from its oldest row on, in the key's lane. */
final class ParkedRunner {

    private static final Log log = LogFactory.getLog(ParkedRunner.class);
    private static final int MAX_IN_FLIGHT = 256;

    /** After this many rows of one chain, other keys get a turn. */
    private static final int MAX_IN_A_ROW = 50;

    private static final Duration WAIT_FOR_NEWER_VERSION = Duration.ofSeconds(5);

    private static final Instant FAR_FUTURE = Instant.MAX.minusSeconds(1);

    private final Parking parking;
    private final ParkedChains chains;
    private final ParkingDispatcher dispatcher;
    private final DeliveryPolicy policy;
    private final DueTimes dueTimes;
    private final Supplier<Routes> routes;
    private final EventReader reader;
    private final EngineClock clock;
    private final Set<Long> inFlight = ConcurrentHashMap.newKeySet();
    private volatile boolean moreDue;

    ParkedRunner(
            Parking parking,
            ParkedChains chains,
            ParkingDispatcher dispatcher,
            DeliveryPolicy policy,
            DueTimes dueTimes,
            Supplier<Routes> routes,
            ConsumerContext context) {
        this.parking = parking;
        this.chains = chains;
        this.dispatcher = dispatcher;
        this.policy = policy;
        this.dueTimes = dueTimes;
        this.routes = routes;
        this.reader = context.reader();
        this.clock = context.clock();
    }

    void submitDue(Windows windows, Lanes lanes) {
        Set<Partition> owned = windows.where(Window::isOpen);
        Instant now = clock.now();
        List<Parking.Due> due = new ArrayList<>(nextOfBlocked(owned, now)
                .filter(row -> !row.dueAt().isAfter(now))
                .toList());
        if (inFlight.size() <= MAX_IN_FLIGHT / 2) {
            List<Parking.Due> page = parking.due(owned, unblockedNames(), now, MAX_IN_FLIGHT);
            moreDue = page.size() == MAX_IN_FLIGHT;
            due.addAll(page);
        } else {
            moreDue = true;
        }
        lanes.submit(due.stream()
                .filter(row -> inFlight.add(row.id()))
                .map(row -> task(windows, row))
                .toList());
    }

    Workload workload(Windows windows) {
        Set<Partition> owned = windows.where(Window::isOpen);
        Optional<Instant> next = Stream.concat(
                        nextOfBlocked(owned, FAR_FUTURE), parking.earliest(owned, unblockedNames()).stream())
                .map(Parking.Due::dueAt)
                .min(Comparator.naturalOrder());
        if (next.isPresent() && !next.get().isAfter(clock.now())) {
            dueTimes.lookNow();
            return Workload.BUSY;
        }
        return new Workload(false, next.orElse(null), null);
    }

    /** For each blocked listener that may be tried by then, the row to try, due no sooner than the policy allows. */
    private Stream<Parking.Due> nextOfBlocked(Set<Partition> owned, Instant by) {
        return routes.get().localIds().stream()
                .flatMap(id -> policy
                        .blockedUntil(id)
                        .filter(until -> !until.isAfter(by))
                        .flatMap(until ->
                                parking.earliest(owned, names(id::equals)).map(row -> row.notBefore(until)))
                        .stream());
    }

    private Set<String> unblockedNames() {
        return names(id -> policy.blockedUntil(id).isEmpty());
    }

    /** The ids and aliases of the local listeners whose id passes. */
    private Set<String> names(Predicate<String> listenerId) {
        Routes current = routes.get();
        return current.localNames().stream()
                .filter(name -> listenerId.test(
                        current.named(name).orElseThrow().listener().id()))
                .collect(Collectors.toSet());
    }

    private Work task(Windows windows, Parking.Due due) {
        Window window = windows.of(due.partition());
        return new Work.Action(Message.laneOf(due.destination(), due.key()), () -> {
            if (window.begin(null)) {
                try {
                    if (!chains.run(due, MAX_IN_A_ROW, front -> window.isOpen() && run(front))) {
                        dueTimes.lookNow();
                    }
                } catch (RuntimeException | Error e) {
                    windows.fail(window, e);
                } finally {
                    window.end(null);
                }
            }
            inFlight.remove(due.id());
            if (moreDue && inFlight.size() <= MAX_IN_FLIGHT / 2) {
                dueTimes.lookNow();
            }
        });
    }

    /** Returns whether the row has gone. */
    private boolean run(Parking.Front front) {
        ParkedEvent row = front.event();
        Instant dueAt = row.status().dueAt();
        Instant now = clock.now();
        if (dueAt != null && dueAt.isAfter(now)) {
            dueTimes.expect(dueAt);
            return false;
        }
        Routes current = routes.get();
        if (!current.localNames().contains(row.listenerId())) {
            return false;
        }
        Message message = row.received().message();
        Route route = current.route(message.destination(), message.eventType());
        String listenerId =
                current.named(row.listenerId()).orElseThrow().listener().id();
        Recipient recipient = route.recipient(listenerId).orElse(null);
        if (recipient == null) {
            log.warn("Listener " + listenerId + " no longer listens to " + message.eventType() + " on "
                    + message.destination() + ", so its parked event " + message.eventId() + " is skipped");
            parking.remove(front);
            return true;
        }
        if (!recipient.local()) {
            parking.setDue(row.id(), now.plus(WAIT_FOR_NEWER_VERSION));
            return false;
        }
        return dispatcher.deliverParked(recipient, reader.read(row.received(), route.presentType(), now), front);
    }
}
