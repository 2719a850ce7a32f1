package dev.eda.jdbc.outbox;

import dev.eda.EventPublishException;
import dev.eda.jdbc.CallerConnections;
import dev.eda.jdbc.Database;
import dev.eda.jdbc.Statements;
import dev.eda.spi.TransactionInfo;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.transaction.TransactionException;
import org.springframework.transaction.jta.JtaTransactionManager;

/** Runs a publisher's statements in its transaction, or else commits them by themselves. */
final class CallerWrites {

    private final Database database;
    private final CallerConnections callers;
    private final OutboxGuard guard;

    CallerWrites(Database database, OutboxGuard guard) {
        this.database = database;
        this.callers = new CallerConnections(database);
        this.guard = guard;
    }

    /** Throws unless that transaction's commit would cover our statements. */
    void requireCover(Object what, TransactionInfo transaction) {
        if (!callers.isCoveredBy(transaction.manager())) {
            throw new EventPublishException("Can't publish " + what + ": " + whyNotCovered(transaction));
        }
    }

    private static String whyNotCovered(TransactionInfo transaction) {
        if (transaction.manager() == null) {
            return "the running transaction's manager isn't a bean, so EDA can't follow its commit. Declare it as one.";
        }
        if (transaction.manager() instanceof JtaTransactionManager) {
            return "EDA can't tell whether its outbox takes part in a JTA transaction."
                    + " Publish in a transaction of a JDBC or JPA transaction manager on EDA's DataSource.";
        }
        return "the running transaction doesn't cover EDA's DataSource, so the event couldn't commit with it."
                + " Use that DataSource's transaction manager, or mark the right one @EdaDataSource.";
    }

    /**
     * Commits the work by itself, if possible on a connection that the thread already holds.
     *
     * @param ended a transaction that has ended, and whose connection the thread may still hold
     */
    void commitAlone(Object what, @Nullable TransactionInfo ended, boolean isOneStatement, Consumer<Statements> work) {
        boolean isHeld = ended != null && callers.isCoveredBy(ended.manager()) && !ended.isReadOnly();
        try {
            if (commitBorrowing(isHeld ? callers::commitOnHeldConnection : callers::commitOnIdleConnection, work)) {
                return;
            }
            if (isOneStatement) {
                work.accept(guard.own());
            } else {
                database.inTransaction(() -> work.accept(guard.own()));
            }
        } catch (DataAccessException | TransactionException e) {
            throw new EventPublishException("The database didn't take " + what, e);
        }
    }

    /** Returns false if the thread has no connection to lend, or one that leads elsewhere, as to a replica. */
    private boolean commitBorrowing(Predicate<Runnable> lender, Consumer<Statements> work) {
        try {
            return lender.test(() -> work.accept(guard.borrowed()));
        } catch (NotRelayedException e) {
            return false;
        }
    }
}
