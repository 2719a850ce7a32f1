package dev.eda.cqrs.store;

import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.core.PriorityOrdered;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Tells an open transaction from one that has ended. In the callbacks after a commit, Spring still lets work join the
 * transaction, but never commits that work.
 */
public final class TransactionEnds implements BeanPostProcessor, PriorityOrdered, TransactionExecutionListener {

    private static final class Mark implements TransactionSynchronization {

        boolean committed;

        @Override
        public void afterCommit() {
            committed = true;
        }

        @Override
        public int getOrder() {
            return HIGHEST_PRECEDENCE;
        }
    }

    /** Whether the thread is in a callback of a transaction that has ended. */
    static boolean hasEnded() {
        return TransactionSynchronizationManager.isActualTransactionActive()
                && (!TransactionSynchronizationManager.isSynchronizationActive()
                        || TransactionSynchronizationManager.getSynchronizations().stream()
                                .anyMatch(callback -> callback instanceof Mark mark && mark.committed));
    }

    @Override
    public Object postProcessBeforeInitialization(Object bean, String beanName) {
        if (bean instanceof ConfigurableTransactionManager manager) {
            manager.addListener(this);
        }
        return bean;
    }

    @Override
    public void afterBegin(TransactionExecution transaction, @Nullable Throwable failure) {
        if (failure == null
                && transaction.isNewTransaction()
                && TransactionSynchronizationManager.isSynchronizationActive()) {
            TransactionSynchronizationManager.registerSynchronization(new Mark());
        }
    }

    /** Before the publisher's listener, which saves a round trip only if it is the manager's last. */
    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }
}
