package dev.eda.benchmarks.workload;

/**
 * The shape of an application under test.
 *
 * @param batch events a transaction
 * @param bytes the size of an event as JSON
 */
public record Setup(Role role, Work work, int listeners, int batch, int bytes, int keys, boolean jpa) {

    public static final Setup PLAIN = new Setup(Role.LIVE, Work.COUNT, 1, 1, 200, 1000, false);

    /** When the events are handled. */
    public enum Role {
        /** Listeners handle them as they are published. */
        LIVE,
        /** They are stored for a later application. */
        STORE,
        /** Listeners handle those that an earlier application stored. */
        DRAIN
    }

    /** What a listener does with an event. */
    public enum Work {
        /** It only counts the event. */
        COUNT,
        /** It inserts a row with JDBC. */
        INSERT,
        /** It loads the order's entity with JPA, and changes it. */
        UPDATE
    }

    /** Whether there is one transactional listener, which passes the events to {@link Shipments}. */
    public boolean writes() {
        return work != Work.COUNT;
    }

    public Setup withRole(Role role) {
        return new Setup(role, work, listeners, batch, bytes, keys, jpa);
    }

    Setup withWork(Work work) {
        return new Setup(role, work, listeners, batch, bytes, keys, jpa);
    }

    Setup withListeners(int listeners) {
        return new Setup(role, work, listeners, batch, bytes, keys, jpa);
    }

    public Setup batched() {
        return new Setup(role, work, listeners, 100, bytes, keys, jpa);
    }

    public Setup withBytes(int bytes) {
        return new Setup(role, work, listeners, batch, bytes, keys, jpa);
    }

    public Setup withOneKey() {
        return new Setup(role, work, listeners, batch, bytes, 1, jpa);
    }

    Setup withJpa() {
        return new Setup(role, work, listeners, batch, bytes, keys, true);
    }
}
