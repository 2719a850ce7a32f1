package dev.eda.publish;

import dev.eda.EventPublishException;
import jakarta.transaction.Status;
import jakarta.transaction.SystemException;
import jakarta.transaction.UserTransaction;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.jta.JtaTransactionManager;

/**
 * JTA transactions that a container or the application has begun. Spring either knows nothing of them, or joins them
 * and reports a commit when its own part is over. Loaded only if JTA is there.
 */
record JtaTransactions(JtaTransactionManager manager) implements ForeignTransactions {

    static @Nullable ForeignTransactions of(Object bean) {
        return bean instanceof JtaTransactionManager manager ? new JtaTransactions(manager) : null;
    }

    @Override
    public boolean isActive() {
        UserTransaction transaction = manager.getUserTransaction();
        try {
            int status = transaction == null ? Status.STATUS_NO_TRANSACTION : transaction.getStatus();
            return status != Status.STATUS_NO_TRANSACTION && status != Status.STATUS_COMMITTED;
        } catch (SystemException e) {
            throw new EventPublishException("The JTA transaction manager can't say whether a transaction is open", e);
        }
    }

    @Override
    public String refusal() {
        return "in a JTA transaction that Spring hasn't begun, because it would be delivered even after a rollback."
                + " Publish after the commit, or in a transaction that Spring begins.";
    }
}
