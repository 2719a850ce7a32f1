package dev.eda.store;

/** Hands out time to the instances that share a rate. Thread-safe. */
@FunctionalInterface
public interface RateStore {

    /** Reserves the first free period of this length from now on, and returns its start. All are in microseconds. */
    long reserve(String listenerId, long now, long length);
}
