package dev.eda.cqrs.store;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.AbstractPlatformTransactionManager;
import org.springframework.transaction.support.DefaultTransactionStatus;
import org.springframework.transaction.support.SmartTransactionObject;
import org.springframework.util.Assert;

/** Transactions for the stores in memory. One runs at a time, and a rollback undoes what it did. */
final class MemoryTransactions extends AbstractPlatformTransactionManager {

    private final ReentrantLock lock = new ReentrantLock();
    private final Deque<Runnable> undo = new ArrayDeque<>();
    private boolean rollbackOnly;

    /** Sees no other thread's uncommitted changes. */
    <T> T reading(Supplier<T> work) {
        lock.lock();
        try {
            return work.get();
        } finally {
            lock.unlock();
        }
    }

    void onRollback(Runnable step) {
        Assert.state(lock.isHeldByCurrentThread(), "There is no transaction");
        undo.push(step);
    }

    @Override
    protected Object doGetTransaction() {
        return new SmartTransactionObject() {
            @Override
            public boolean isRollbackOnly() {
                return rollbackOnly;
            }
        };
    }

    @Override
    protected boolean isExistingTransaction(Object transaction) {
        return lock.isHeldByCurrentThread();
    }

    @Override
    protected void doBegin(Object transaction, TransactionDefinition definition) {
        lock.lock();
    }

    @Override
    protected void doSetRollbackOnly(DefaultTransactionStatus status) {
        rollbackOnly = true;
    }

    @Override
    protected void doCommit(DefaultTransactionStatus status) {
        undo.clear();
    }

    @Override
    protected void doRollback(DefaultTransactionStatus status) {
        undo.forEach(Runnable::run);
    }

    @Override
    protected void doCleanupAfterCompletion(Object transaction) {
        undo.clear();
        rollbackOnly = false;
        lock.unlock();
    }
}
