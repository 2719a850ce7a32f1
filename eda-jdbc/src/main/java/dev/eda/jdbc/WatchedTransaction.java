package dev.eda.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** A listener's transaction, which another thread can end until it has completed. */
public final class WatchedTransaction implements TransactionSynchronization {

    private final Sessions.Use use;

    private WatchedTransaction(Database database, Connection connection) throws SQLException {
        database.sessions().markForLife(connection);
        this.use = database.sessions().use(connection, true);
    }

    /** Watches the thread's transaction, and returns what ends it. Unless its session is marked for life, a {@link Database#marked()} statement has to follow. */
    public static Runnable start(Database database) {
        // Only a synchronization learns in time that the connection is about to go back to the pool.
        if (!TransactionSynchronizationManager.isSynchronizationActive()
                || !TransactionSynchronizationManager.isActualTransactionActive()) {
            return () -> {};
        }
        WatchedTransaction watched = database.inspectJoined(connection -> new WatchedTransaction(database, connection));
        TransactionSynchronizationManager.registerSynchronization(watched);
        return watched.use::abort;
    }

    /** It has to let go before any other synchronization gives the connection back, or runs the application's code. */
    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }

    /** A commit may run the application's triggers or flush its entities, so it may last while the server works on it. */
    @Override
    public void beforeCompletion() {
        use.inApplication = false;
    }

    @Override
    public void afterCommit() {
        use.close();
    }

    @Override
    public void afterCompletion(int status) {
        use.close();
    }
}
