package dev.eda.spi;

/** What a persistence library keeps in memory during a transaction. Implementations are listed in {@code spring.factories}. */
public interface TransactionCache {

    /** Writes the thread's pending changes to the database, and forgets what has been read. */
    void flushAndClear();
}
