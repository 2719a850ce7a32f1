package dev.eda.jdbc;

import static java.util.Objects.requireNonNull;

import dev.eda.spi.TransactionInfo;
import java.util.Arrays;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * A write that waits for the end of the application's transaction, so that it can share the round trip of the commit,
 * and of the transaction's events. Exactly one of {@link #runAlone} and {@link #runBefore} is called before the commit.
 */
public abstract class DeferredWrite implements TransactionInfo.LastWrite {

    private final Database database;
    private boolean mayCommit;

    protected DeferredWrite(Database database) {
        this.database = database;
    }

    /** Adds it to the thread's transaction. Returns false if that can't take it, and the caller has to write at once. */
    public final boolean defer() {
        if (TransactionSynchronizationManager.isSynchronizationActive()) {
            for (TransactionSynchronization each : TransactionSynchronizationManager.getSynchronizations()) {
                if (each instanceof TransactionInfo transaction && transaction.writeLast(this)) {
                    mayCommit = Database.onlyCommitsItsConnection(requireNonNull(transaction.manager()));
                    return true;
                }
            }
        }
        return false;
    }

    @Override
    public final void run(boolean onlyCommitFollows) {
        if (onlyCommitFollows && mayCommit) {
            runBefore(database.committing(), "commit", new Object[0]);
        } else {
            runAlone();
        }
    }

    protected abstract void runAlone();

    /** Sends the write together with the given SQL, which commits. If the write fails, the server skips the rest. */
    public abstract void runBefore(Statements statements, String sql, @Nullable Object[] values);

    protected static @Nullable Object[] concat(@Nullable Object[] first, @Nullable Object[] second) {
        return Stream.concat(Arrays.stream(first), Arrays.stream(second)).toArray();
    }
}
