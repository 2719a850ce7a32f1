package dev.eda.spi;

import org.springframework.transaction.PlatformTransactionManager;

/** A provider that stores events, and with them parking, receipts and the roster. Thread-safe. */
public interface Provider {

    Outlet outlet();

    Transport transport();

    Parking parking(String group);

    Receipts receipts(String group);

    Roster roster(String group);

    /** Whether that manager's transactions can also write receipts. */
    boolean joins(PlatformTransactionManager manager);

    /** How many listeners' transactions may be open at once without starving the application of connections. */
    int transactionLimit();

    /** False if its storage is itself in memory. */
    boolean survivesRestart();

    /** What has been published and not yet sent. */
    Workload workload();

    /** Starts the background work. It may be called again after {@link #stop()}. */
    void start();

    /** Stops the background work and waits for it. The outlet keeps working. */
    void stop();
}
