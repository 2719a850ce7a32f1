package dev.eda.relay;

import dev.eda.spi.LeaseStore;
import dev.eda.spi.Stopwatch;
import dev.eda.spi.Workers;
import java.util.UUID;

/** One instance's hold on a lease. One thread uses it. */
public final class Lease {

    private final LeaseStore store;
    private final String name;
    private final String owner = UUID.randomUUID().toString();
    private final Stopwatch sinceRenewed;
    private boolean held;

    public Lease(LeaseStore store, String name, Workers workers) {
        this.store = store;
        this.name = name;
        this.sinceRenewed = workers.stopwatch();
    }

    public boolean isHeld() {
        return held;
    }

    public boolean acquire() {
        held = false;
        sinceRenewed.restart();
        held = store.acquire(name, owner);
        return held;
    }

    /** Renews a lease that is held, when that is due, and returns whether nobody else can have had it meanwhile. */
    public boolean keep() {
        if (held && sinceRenewed.hasReached(LeaseStore.HEARTBEAT)) {
            held = false;
            sinceRenewed.restart();
            held = store.renew(name, owner);
        }
        return held;
    }

    public void release() {
        if (held) {
            held = false;
            store.release(name, owner);
        }
    }

    /** After an error the store may be another server, so the lease counts as lost until it has been acquired again. */
    public void invalidate() {
        held = false;
    }
}
