package dev.eda.jdbc.outbox;

import dev.eda.jdbc.Statements;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * A module's write that waits until the transaction's events go to the outbox, so that it can share their round trip.
 * It is registered as a synchronization, at most one to a transaction, and only in one that publishes to an outbox.
 * Exactly one of {@link #run} and {@link #runBefore} is called before the commit.
 */
public abstract class DeferredWrite implements TransactionSynchronization {

    private boolean taken;

    /** Returns the write of the thread's transaction, which the caller must then run. */
    public static Optional<DeferredWrite> take() {
        if (TransactionSynchronizationManager.isSynchronizationActive()) {
            for (TransactionSynchronization registered : TransactionSynchronizationManager.getSynchronizations()) {
                if (registered instanceof DeferredWrite write && !write.taken) {
                    write.taken = true;
                    return Optional.of(write);
                }
            }
        }
        return Optional.empty();
    }

    /** Runs the write by itself. */
    public abstract void run();

    /** Runs the write and then the given SQL, which commits. */
    public abstract void runBefore(Statements statements, String sql, @Nullable Object[] values);
}
