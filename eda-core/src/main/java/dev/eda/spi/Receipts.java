package dev.eda.spi;

/** Remembers which events a group's transactional listeners have handled. */
@FunctionalInterface
public interface Receipts {

    /** Writes a receipt in the thread's transaction, and returns false if there already is one. */
    boolean record(String listenerId, String eventId);
}
