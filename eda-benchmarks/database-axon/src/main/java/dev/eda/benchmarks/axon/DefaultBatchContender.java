package dev.eda.benchmarks.axon;

/** The tuned event store, with a tracking processor at its defaults: one thread, and a transaction for each event. */
public final class DefaultBatchContender extends AxonContender {

    public DefaultBatchContender() {
        super(1, 1);
    }
}
