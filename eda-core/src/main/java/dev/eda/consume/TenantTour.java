package dev.eda.consume;

import static java.util.Objects.requireNonNullElse;

import dev.eda.store.Parking;
import dev.eda.transport.Partition;
import dev.eda.workers.Stopwatch;
import dev.eda.workers.Workers;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Visits every tenant that has due rows, for when one tenant's backlog would fill any page. A tour takes one query for
 * each tenant that has many rows, and is spread over several looks. Only the consumer's thread uses it.
 */
final class TenantTour {

    private static final int PAGE = 64;

    /** The consumer's thread also has to fetch, and to renew its leases. */
    static final Duration LONGEST_LOOK = Duration.ofMillis(50);

    /** A tour that was costly is followed by a longer rest, so that tours take at most about a tenth of the time. */
    private static final int REST_FACTOR = 9;

    /** Shorter than the time between two polls, so that each poll may begin a tour. */
    private static final Duration REST = Duration.ofMillis(500);

    private final Parking store;
    private final Workers workers;
    private final Deque<String> listenerIds = new ArrayDeque<>();
    private @Nullable String after;
    private @Nullable Stopwatch sinceEnd;
    private Duration cost = Duration.ZERO;

    TenantTour(Parking store, Workers workers) {
        this.store = store;
        this.workers = workers;
    }

    boolean isUnderWay() {
        return !listenerIds.isEmpty();
    }

    boolean mayBegin() {
        return !isUnderWay()
                && (sinceEnd == null
                        || (sinceEnd.hasReached(REST) && sinceEnd.hasReached(cost.multipliedBy(REST_FACTOR))));
    }

    void begin(Set<String> listeners) {
        cost = Duration.ZERO;
        listenerIds.addAll(new TreeSet<>(listeners));
    }

    /** The oldest due rows of the next few tenants. */
    List<Parking.Due> next(Set<Partition> partitions, Instant now) {
        List<Parking.Due> found = new ArrayList<>();
        Stopwatch spent = workers.stopwatch();
        while (isUnderWay() && !spent.hasReached(LONGEST_LOOK)) {
            List<Parking.Due> page = store.dueByTenant(partitions, listenerIds.element(), after, now, PAGE);
            found.addAll(page);
            after = page.size() < PAGE
                    ? null
                    : requireNonNullElse(page.get(PAGE - 1).tenant(), Parking.NO_TENANT);
            if (after == null) {
                listenerIds.remove();
                sinceEnd = workers.stopwatch();
            }
        }
        cost = cost.plus(spent.elapsed());
        return found;
    }
}
