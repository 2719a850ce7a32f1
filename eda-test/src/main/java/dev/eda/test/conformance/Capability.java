package dev.eda.test.conformance;

/** What a provider promises beyond what all do. Without one, the suite checks the weaker behaviour instead. */
public enum Capability {
    /** Events, retries and dead letters outlive a restart. */
    DURABLE,
    /** A retry holds no thread, and a key waits behind its dead letter. */
    PARKING,
    /** A transactional listener's effect happens exactly once. */
    RECEIPTS,

    /** An event can wait for its {@code deliverAt}. */
    DELAYS
}
