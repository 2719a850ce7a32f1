package dev.eda.consume;

import dev.eda.store.LeaseStore;
import dev.eda.store.Parking;
import dev.eda.workers.Stopwatch;
import dev.eda.workers.Workers;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Keeps the parked rows of long attempts from falling due, by moving their due time on while the attempt lasts. Their
 * partition can then go to another instance, which leaves them alone unless this one dies. Thread-safe.
 */
final class RowLeases {

    /** Most attempts are over long before, and never cost a write. */
    private static final Duration LEASE_AFTER = Duration.ofSeconds(2);

    /** The rows of one attempt. */
    final class Lease implements AutoCloseable {

        private final List<Long> ids;
        private final Runnable onTaken;
        private final Stopwatch sinceRenewed = workers.stopwatch();
        private boolean taken;
        private boolean renewing;
        private boolean stopped;

        private Lease(List<Long> ids, Runnable onTaken) {
            this.ids = ids;
            this.onTaken = onTaken;
        }

        List<Long> ids() {
            return ids;
        }

        /** Returns once no renewal can follow, and says whether there has been one. */
        boolean stopRenewing() {
            while (true) {
                synchronized (RowLeases.this) {
                    stopped = true;
                    if (!renewing) {
                        return taken;
                    }
                }
                workers.pause(Duration.ofMillis(1));
            }
        }

        @Override
        public void close() {
            synchronized (RowLeases.this) {
                leases.remove(this);
                if (taken) {
                    ids.forEach(leasedIds::remove);
                }
            }
        }
    }

    private final Parking parking;
    private final Workers workers;
    private final Set<Lease> leases = new LinkedHashSet<>();
    private final Set<Long> leasedIds = new HashSet<>();

    RowLeases(Parking parking, Workers workers) {
        this.parking = parking;
        this.workers = workers;
    }

    /** When a lease that is taken now ends. */
    Instant nextEnd() {
        return workers.clock().now().plus(LeaseStore.DURATION);
    }

    /** For a row that has just been stored with the due time {@link #nextEnd()}. */
    synchronized Lease take(long id) {
        Lease lease = takeIfLong(List.of(id), () -> {});
        lease.taken = true;
        leasedIds.add(id);
        return lease;
    }

    /** For rows whose attempt begins now. The action runs once they are under the lease. */
    synchronized Lease takeIfLong(List<Long> ids, Runnable onTaken) {
        Lease lease = new Lease(ids, onTaken);
        leases.add(lease);
        return lease;
    }

    /** Whether an attempt on this instance has the row. */
    synchronized boolean isLeased(long id) {
        return leasedIds.contains(id);
    }

    synchronized boolean isEmpty() {
        return leases.isEmpty();
    }

    /** To be called every second or so, by one thread. */
    void renew() {
        List<Lease> due;
        synchronized (this) {
            due = leases.stream()
                    .filter(lease -> !lease.stopped && lease.sinceRenewed.hasReached(LEASE_AFTER))
                    .toList();
            for (Lease lease : due) {
                lease.renewing = true;
                lease.taken = true;
                leasedIds.addAll(lease.ids);
            }
        }
        try {
            if (!due.isEmpty()) {
                parking.postpone(
                        due.stream().flatMap(lease -> lease.ids.stream()).toList(), nextEnd());
            }
        } finally {
            synchronized (this) {
                due.forEach(lease -> lease.renewing = false);
            }
        }
        for (Lease lease : due) {
            lease.sinceRenewed.restart();
            lease.onTaken.run();
        }
    }
}
