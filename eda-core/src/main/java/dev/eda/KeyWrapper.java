package dev.eda;

/**
 * A bean that has your key service encrypt the keys and secrets that EDA stores, in place of {@code eda.master-key}. It must be
 * thread-safe, and its calls need a time-out. Whatever it throws counts as an outage, and never as a forgotten key.
 */
public interface KeyWrapper {

    byte[] wrap(byte[] key);

    /** Undoes {@link #wrap}, also for what was wrapped before your service last rotated its own key. */
    byte[] unwrap(byte[] wrapped);
}
