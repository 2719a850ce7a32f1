package dev.eda.store;

import java.time.Duration;

/** Named leases, which run out by the store's own clock. Thread-safe. */
public interface LeaseStore {

    /** How long an instance may be silent before the others take it for dead. */
    Duration DURATION = Duration.ofSeconds(10);

    /** How often a holder renews. */
    Duration HEARTBEAT = Duration.ofSeconds(3);

    enum Acquisition {
        /** Somebody else has the lease. */
        REFUSED,
        /** Its last holder had finished. */
        CLEAN,
        /** Its last holder didn't finish, and may be frozen in the middle of its work. */
        UNFINISHED
    }

    /** Takes the lease if it is free, has run out or is the owner's already. */
    Acquisition acquire(String name, String owner);

    /** Extends the lease, and returns false if anybody else has taken it since the owner did. */
    boolean renew(String name, String owner);

    /** Frees the lease if it is the owner's, and tells its next holder whether the work was finished. */
    void release(String name, String owner, boolean finished);
}
