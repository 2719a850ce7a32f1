package dev.eda.jdbc.dialect;

import dev.eda.jdbc.Database;
import java.sql.Connection;
import java.sql.SQLException;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.TransactionState;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ClassUtils;

/**
 * After a failed statement, PostgreSQL answers a commit with a rollback, and its driver reports success. A listener
 * that caught the exception would count as done with nothing written. The driver knows, so this costs no round trip.
 */
record AbortCheck(Database database) implements TransactionSynchronization {

    private static final boolean POSSIBLE =
            ClassUtils.isPresent("org.postgresql.core.BaseConnection", AbortCheck.class.getClassLoader());

    /** Checks the thread's transaction before its commit. Spring keeps only one of several equal checks. */
    static void watch(Database database) {
        if (POSSIBLE && TransactionSynchronizationManager.isSynchronizationActive()) {
            TransactionSynchronizationManager.registerSynchronization(new AbortCheck(database));
        }
    }

    @Override
    public void beforeCommit(boolean readOnly) {
        if (database.inspectJoined(AbortCheck::isAborted)) {
            throw new InvalidDataAccessApiUsageException(
                    "The listener caught the exception of a failed statement, after which PostgreSQL commits nothing."
                            + " Avoid the failure, as with \"on conflict do nothing\", or run the statement under a savepoint.");
        }
    }

    private static boolean isAborted(Connection connection) throws SQLException {
        return connection.isWrapperFor(BaseConnection.class)
                && connection.unwrap(BaseConnection.class).getTransactionState() == TransactionState.FAILED;
    }
}
