package dev.eda.cqrs.store;

import static java.util.Objects.requireNonNull;

import dev.eda.jdbc.Database;
import dev.eda.jdbc.Deadlocks;
import dev.eda.spi.Workers;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.DefaultTransactionDefinition;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * The stores, and the transactions that cover them.
 *
 * @param hasEnded whether the thread's transaction is past its commit
 */
public record Backend(
        StreamStore streamStore,
        Documents documents,
        PlatformTransactionManager manager,
        TransactionDefinition definition,
        BooleanSupplier hasEnded) {

    public static Backend inMemory() {
        MemoryTransactions transactions = new MemoryTransactions();
        return new Backend(
                new MemoryStreamStore(transactions),
                new MemoryDocuments(transactions),
                transactions,
                TransactionDefinition.withDefaults(),
                () -> false);
    }

    /** At READ COMMITTED, so that whoever has waited for a lock sees what its holder wrote. */
    public static Backend in(
            Database database,
            String namespace,
            PlatformTransactionManager manager,
            BooleanSupplier hasEnded,
            Workers workers) {
        DefaultTransactionDefinition definition = new DefaultTransactionDefinition();
        if (!database.readsCommitted()) {
            definition.setIsolationLevel(TransactionDefinition.ISOLATION_READ_COMMITTED);
        }

        CqrsDialect dialect = CqrsDialect.of(database, namespace, workers);
        return new Backend(
                dialect.streamStore(),
                new JdbcDocuments(database, namespace, dialect.upsertDocument()),
                manager,
                definition,
                hasEnded);
    }

    /** In the thread's transaction if that is still open, or else in a new one. */
    public <T> T transaction(Supplier<T> work) {
        TransactionTemplate template = new TransactionTemplate(manager, definition);
        if (hasEnded.getAsBoolean()) {
            template.setPropagationBehavior(TransactionDefinition.PROPAGATION_REQUIRES_NEW);
        }
        return requireNonNull(template.execute(status -> work.get()));
    }

    /**
     * The same, with locks first. When a lock's holder rolls back, InnoDB can report a deadlock to those that were
     * waiting. Nothing has been done by then, so a transaction that isn't the caller's is simply started again.
     */
    public <L, T> T locked(Supplier<L> locks, Function<L, T> work) {
        AtomicBoolean repeatable = new AtomicBoolean(
                !TransactionSynchronizationManager.isActualTransactionActive() || hasEnded.getAsBoolean());
        Supplier<T> lockAndWork = () -> {
            L held = locks.get();
            repeatable.set(false);
            return work.apply(held);
        };
        return Deadlocks.retrying(() -> transaction(lockAndWork), repeatable::get);
    }

    public boolean isInMemory() {
        return manager instanceof MemoryTransactions;
    }
}
