package dev.eda.store;

/** Remembers which events a group's transactional listeners have handled. */
@FunctionalInterface
public interface Receipts {

    /**
     * Writes a receipt in the thread's transaction, and returns false if there already is one.
     *
     * @throws dev.eda.RetryAfterException if another instance's open transaction has that receipt
     */
    boolean record(String listenerId, String eventId);

    /** Returns what another thread can run to end this thread's transaction, and any statement that it waits for. */
    default Runnable abortOfTransaction() {
        return () -> {};
    }
}
