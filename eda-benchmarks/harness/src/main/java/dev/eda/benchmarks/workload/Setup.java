package dev.eda.benchmarks.workload;

/**
 * The shape of an application under test.
 *
 * @param batch events a transaction
 * @param bytes the size of an event as JSON
 */
public record Setup(Role role, int listeners, int batch, int bytes, boolean jpa) {

    static final Setup PLAIN = new Setup(Role.COUNT, 1, 1, 200, false);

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

    Setup withRole(Role role) {
        return new Setup(role, listeners, batch, bytes, jpa);
    }

    Setup withListeners(int listeners) {
        return new Setup(role, listeners, batch, bytes, jpa);
    }

    Setup batched() {
        return new Setup(role, listeners, 100, bytes, jpa);
    }

    Setup withBytes(int bytes) {
        return new Setup(role, listeners, batch, bytes, jpa);
    }

    Setup withJpa() {
        return new Setup(role, listeners, batch, bytes, true);
    }
}
