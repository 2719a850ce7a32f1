package dev.eda.jdbc.store;

import java.util.function.BooleanSupplier;
import org.springframework.dao.ConcurrencyFailureException;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * After a deadlock, InnoDB and H2 roll the whole transaction back, and the next statement silently starts another. A
 * listener that caught the exception would count as done with only its later writes. Its receipt, which was written
 * first, is gone then too.
 */
record RollbackCheck(BooleanSupplier receiptIsThere) implements TransactionSynchronization {

    /** Checks the thread's transaction before its commit. One of a batch's receipts tells as much as all of them. */
    static void watch(BooleanSupplier receiptIsThere) {
        if (TransactionSynchronizationManager.isSynchronizationActive()
                && TransactionSynchronizationManager.getSynchronizations().stream()
                        .noneMatch(RollbackCheck.class::isInstance)) {
            TransactionSynchronizationManager.registerSynchronization(new RollbackCheck(receiptIsThere));
        }
    }

    @Override
    public void beforeCommit(boolean readOnly) {
        if (!receiptIsThere.getAsBoolean()) {
            // After a TransactionException Spring wouldn't roll back, and restoring auto-commit would then commit.
            throw new ConcurrencyFailureException(
                    "The listener went on after the database had rolled its transaction back, as it does after a"
                            + " deadlock. Let that exception pass, so that the whole attempt is repeated.");
        }
    }
}
