package dev.eda.benchmarks.workload;

/**
 * The shape of an application under test.
 *
 * @param batch events a transaction
 * @param bytes the size of an event as JSON
 */
public record Setup(Role role, int listeners, int batch, int bytes, int keys, boolean jpa) {

    public static final Setup PLAIN = new Setup(Role.COUNT, 1, 1, 200, 1000, false);

    /** What becomes of the events. */
    public enum Role {
        /** Listeners only count them. */
        COUNT,
        /** A transactional listener passes them to {@link Shipments}. */
        INSERT,
        /** They are stored for a later application. */
        STORE,
        /** Listeners count those that an earlier application stored. */
        DRAIN
    }

    public Setup withRole(Role role) {
        return new Setup(role, listeners, batch, bytes, keys, jpa);
    }

    Setup withListeners(int listeners) {
        return new Setup(role, listeners, batch, bytes, keys, jpa);
    }

    public Setup batched() {
        return new Setup(role, listeners, 100, bytes, keys, jpa);
    }

    public Setup withBytes(int bytes) {
        return new Setup(role, listeners, batch, bytes, keys, jpa);
    }

    public Setup withOneKey() {
        return new Setup(role, listeners, batch, bytes, 1, jpa);
    }

    Setup withJpa() {
        return new Setup(role, listeners, batch, bytes, keys, true);
    }
}
