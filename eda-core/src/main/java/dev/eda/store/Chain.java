package dev.eda.store;

import dev.eda.Digest;

/** The parked events of one subscriber, destination and key. They run oldest first, and hold later events back. */
public record Chain(String subscriberId, String destination, String key) {

    /** A short stand-in for indexes and filters. Part of the stored format. */
    public long hash() {
        return Digest.quick(subscriberId, destination, key);
    }
}
