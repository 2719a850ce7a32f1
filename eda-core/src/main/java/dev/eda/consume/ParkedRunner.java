package dev.eda.consume;

import dev.eda.deliver.DeliveryPolicy;
import dev.eda.deliver.Dispatcher;
import dev.eda.listener.Routes;
import dev.eda.schedule.Scheduler;
import dev.eda.spi.Workload;
import dev.eda.store.Parking;
import dev.eda.transport.Message;
import dev.eda.transport.Partition;
import dev.eda.workers.EngineClock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds the parked events that are due, and gives each a task. Every listener has its own bound on those. */
final class ParkedRunner {

    private static final int MAX_IN_FLIGHT = 512;

    /** Its multiples are spread evenly between 0 and 1, however many are taken. */
    private static final double GOLDEN_RATIO = 0.6180339887498949;

    private final GroupParking parking;
    private final Dispatcher dispatcher;
    private final DeliveryPolicy policy;
    private final Scheduler scheduler;
    private final Windows windows;
    private final EngineClock clock;

    /** By listener id, the rows that have a task. */
    private final Map<String, Set<Long>> inFlight = new ConcurrentHashMap<>();

    /** While this is set, a row may count as in flight before the scheduler has its task. */
    private volatile boolean submitting;

    private volatile boolean moreDue;

    private long probes;

    ParkedRunner(
            GroupParking parking, Dispatcher dispatcher, DeliveryPolicy policy, Scheduler scheduler, Windows windows) {
        this.parking = parking;
        this.dispatcher = dispatcher;
        this.policy = policy;
        this.scheduler = scheduler;
        this.windows = windows;
        this.clock = parking.context().clock();
    }

    void submitDue() {
        Set<Partition> owned = windows.where(Window::isOpen);
        Instant now = clock.now();
        Set<String> withRoom = localIds()
                .filter(id -> policy.blockedUntil(id).isEmpty() && inFlight(id).size() <= MAX_IN_FLIGHT / 2)
                .collect(Collectors.toSet());
        // Those that have a task are found again.
        int limit = MAX_IN_FLIGHT
                + withRoom.stream().mapToInt(id -> inFlight(id).size()).sum();
        moreDue = true;
        List<Parking.Due> due = new ArrayList<>(parking.store().due(owned, names(withRoom::contains), now, limit));
        moreDue = due.size() == limit
                || localIds()
                        .anyMatch(id -> !withRoom.contains(id) && inFlight(id).size() > 0);
        if (due.size() == limit) {
            // One listener may have filled the page.
            parking.dueTimes().lookNow();
        }
        localIds()
                .filter(id -> policy.blockedUntil(id)
                                .filter(until -> !until.isAfter(now))
                                .isPresent()
                        && inFlight(id).isEmpty())
                .forEach(id -> probe(owned, id, now).ifPresent(due::add));
        submitting = true;
        try {
            scheduler.submit(due.stream().flatMap(row -> taskFor(row).stream()).toList());
        } finally {
            submitting = false;
        }
    }

    /** A blocked listener is tried with its newest event, and with others from all over its backlog. */
    private Optional<Parking.Due> probe(Set<Partition> owned, String listenerId, Instant now) {
        Set<String> names = names(listenerId::equals);
        Optional<Parking.Due> any = ++probes % 3 == 0
                ? Optional.empty()
                : parking.store().dueAround(probes * GOLDEN_RATIO % 1, owned, names, now);
        return any.or(() -> parking.store()
                .earliest(owned, names)
                .filter(row -> !row.dueAt().isAfter(now)));
    }

    private Optional<ParkedTask> taskFor(Parking.Due due) {
        Routes routes = parking.routes().get();
        return routes.named(due.listenerId())
                .map(named -> routes.route(due.destination(), due.eventType())
                        .recipient(named.listener().id())
                        .orElse(named))
                .filter(recipient -> inFlight(recipient.listener().id()).add(due.id()))
                .map(recipient -> new ParkedTask(
                        dispatcher,
                        parking,
                        due,
                        recipient,
                        windows.of(due.partition()),
                        () -> ended(recipient.listener().id(), due.id())));
    }

    private void ended(String listenerId, long rowId) {
        Set<Long> rows = inFlight(listenerId);
        rows.remove(rowId);
        if (moreDue && (rows.size() == MAX_IN_FLIGHT / 2 || rows.isEmpty())) {
            parking.dueTimes().lookNow();
        }
    }

    /** The scheduler speaks for the listeners that have tasks. */
    Workload workload() {
        Set<Partition> owned = windows.where(Window::isOpen);
        Stream<Instant> probeTimes = localIds()
                .flatMap(id -> policy
                        .blockedUntil(id)
                        .filter(until -> !until.equals(Instant.MAX))
                        .flatMap(until -> parking.store()
                                .earliest(owned, names(id::equals))
                                .map(row -> row.dueAt().isAfter(until) ? row.dueAt() : until))
                        .stream());
        Set<String> others =
                names(id -> policy.blockedUntil(id).isEmpty() && inFlight(id).isEmpty());
        if (submitting) {
            return Workload.BUSY;
        }
        Optional<Instant> next = Stream.concat(
                        probeTimes, parking.store().earliest(owned, others).map(Parking.Due::dueAt).stream())
                .min(Comparator.naturalOrder());
        if (next.isPresent() && !next.get().isAfter(clock.now())) {
            parking.dueTimes().lookNow();
            return Workload.BUSY;
        }
        return new Workload(false, next.orElse(null), null);
    }

    private Set<Long> inFlight(String listenerId) {
        return inFlight.computeIfAbsent(listenerId, unused -> ConcurrentHashMap.newKeySet());
    }

    /** An event that can't be read belongs to a listener that has a name, and no registration. */
    private Stream<String> localIds() {
        return Stream.concat(parking.routes().get().localIds().stream(), Stream.of(Message.UNREADABLE));
    }

    /** The ids and aliases of the local listeners whose id passes. */
    private Set<String> names(Predicate<String> listenerId) {
        Routes current = parking.routes().get();
        return current.localNames().stream()
                .filter(name -> listenerId.test(
                        current.named(name).orElseThrow().listener().id()))
                .collect(Collectors.toSet());
    }
}
