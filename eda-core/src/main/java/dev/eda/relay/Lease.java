package dev.eda.relay;

import dev.eda.store.LeaseStore;
import dev.eda.workers.Stopwatch;
import dev.eda.workers.Workers;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** One instance's hold on a lease. One thread uses it, and any may ask {@link #isHeld()}. */
public final class Lease {

    private final LeaseStore store;
    private final String name;
    private final String owner = UUID.randomUUID().toString();
    private final Workers workers;

    /** Null while the lease isn't held. It is started before the store is asked, so it runs out before the store's. */
    private volatile @Nullable Stopwatch sinceRenewed;

    public Lease(LeaseStore store, String name, Workers workers) {
        this.store = store;
        this.name = name;
        this.workers = workers;
    }

    /** Whether nobody else can have the lease now. */
    public boolean isHeld() {
        Stopwatch age = sinceRenewed;
        return age != null && !age.hasReached(LeaseStore.DURATION);
    }

    public LeaseStore.Acquisition acquire() {
        Stopwatch age = workers.stopwatch();
        sinceRenewed = null;
        LeaseStore.Acquisition result = store.acquire(name, owner);
        sinceRenewed = result == LeaseStore.Acquisition.REFUSED ? null : age;
        return result;
    }

    /** Renews a lease that is held, when that is due, and returns whether nobody else can have had it meanwhile. */
    public boolean keep() {
        Stopwatch age = sinceRenewed;
        if (age != null && age.hasReached(LeaseStore.HEARTBEAT)) {
            Stopwatch next = workers.stopwatch();
            sinceRenewed = null;
            sinceRenewed = store.renew(name, owner) ? next : null;
        }
        return sinceRenewed != null;
    }

    public void release(boolean finished) {
        if (sinceRenewed != null) {
            sinceRenewed = null;
            store.release(name, owner, finished);
        }
    }

    /** After an error the store may be another server, so the lease counts as lost until it has been acquired again. */
    public void invalidate() {
        sinceRenewed = null;
    }
}
