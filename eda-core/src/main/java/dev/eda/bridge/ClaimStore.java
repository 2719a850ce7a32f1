package dev.eda.bridge;

import dev.eda.spi.PublishTarget;
import java.time.Duration;
import java.util.Optional;

/** Remembers receipts for a time. A claim counts as a receipt only once it is confirmed. Thread-safe. */
public interface ClaimStore {

    enum Outcome {
        CLAIMED,
        /** Another caller has claimed it, and may still fail. */
        HELD,
        CONFIRMED
    }

    /** Atomically claims a key that is unknown or has expired. */
    Outcome claim(String key, Duration lease);

    void confirm(String key, Duration timeToLive);

    void release(String key);

    /** Returns an acceptor that commits receipts with the outbox's rows, if this store is in the same database. */
    default Optional<Acceptor> atomicWith(PublishTarget.InStorage outbox, Duration timeToLive) {
        return Optional.empty();
    }

    /** Drops some expired entries, and returns whether there may be more. */
    default boolean prune() {
        return false;
    }
}
