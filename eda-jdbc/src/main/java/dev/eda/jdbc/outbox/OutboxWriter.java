package dev.eda.jdbc.outbox;

import static java.util.Objects.requireNonNull;

import dev.eda.EventEnvelope;
import dev.eda.EventPublishException;
import dev.eda.jdbc.CallerConnections;
import dev.eda.jdbc.Database;
import dev.eda.jdbc.Statements;
import dev.eda.spi.Outgoing;
import dev.eda.spi.PublishTarget;
import dev.eda.spi.TransactionInfo;
import dev.eda.store.OutboxStore;
import dev.eda.transport.Message;
import dev.eda.workers.EngineClock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.transaction.TransactionException;
import org.springframework.transaction.jta.JtaTransactionManager;

/** Takes published events into the outbox, in the publisher's transaction if there is one. */
public final class OutboxWriter implements PublishTarget.InStorage {

    private static final long MAX_EVENT_SIZE = 32 << 20;

    private final Database database;
    private final CallerConnections callers;
    private final JdbcOutbox outbox;
    private final OutboxGuard guard;

    private final OutboxStore.Reader relay;
    private final EngineClock clock;
    private final long maxEventSize;

    OutboxWriter(Database database, JdbcOutbox outbox, OutboxStore.Reader relay, EngineClock clock) {

        this.database = database;
        this.callers = new CallerConnections(database);
        this.outbox = outbox;
        this.guard = outbox.guard();

        this.relay = relay;
        this.clock = clock;
        this.maxEventSize = Math.min(MAX_EVENT_SIZE, database.dialect().maxEventSize(database.own()));
    }

    @Override
    public long maxEventSize() {
        return Math.min(maxEventSize, relay.maxEventSize());
    }

    @Override
    public void admit(EventEnvelope event, @Nullable TransactionInfo transaction) {
        relay.check(event);
        if (transaction != null && !callers.isCoveredBy(transaction.manager())) {
            throw new EventPublishException("Can't publish " + event + ": " + whyNotCovered(transaction));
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

    @Override
    public void accept(List<Outgoing> events) {
        commitAlone(callers::commitOnIdleConnection, events);
    }

    /** Commits the events by themselves, if possible on a connection that the thread already holds. */
    private void commitAlone(Predicate<Runnable> lender, List<Outgoing> events) {
        try {
            if (!commitBorrowing(lender, events)) {
                commitOnOwnConnection(events);
            }
        } catch (DataAccessException | TransactionException e) {
            throw new EventPublishException(
                    "The database didn't take " + events.get(0).envelope(), e);
        }
        wakeRelay(events);
    }

    /** Returns false if the thread has no connection to lend, or one that leads elsewhere, as to a replica. */
    private boolean commitBorrowing(Predicate<Runnable> lender, List<Outgoing> events) {
        try {
            return lender.test(() -> write(guard.borrowed(), events));
        } catch (NotRelayedException e) {
            return false;
        }
    }

    private void commitOnOwnConnection(List<Outgoing> events) {
        if (events.size() == 1) {
            write(guard.own(), events);
        } else {
            database.inTransaction(() -> write(guard.own(), events));
        }
    }

    /** Runs {@link Database#own()} statements, and writes the events that they choose in the same transaction. */
    @Override
    public void acceptChosenBy(Supplier<List<Outgoing>> work) {
        wakeRelay(database.transaction(() -> {
            List<Outgoing> chosen = work.get();
            write(guard.own(), chosen);
            return chosen;
        }));
    }

    @Override
    public void acceptAfter(TransactionInfo ended, List<Outgoing> events) {
        if (callers.isCoveredBy(ended.manager()) && !ended.isReadOnly()) {
            commitAlone(callers::commitOnHeldConnection, events);
        } else {
            accept(events);
        }
    }

    @Override
    public Staged stage(List<Outgoing> events) {

        write(guard.joined(), events);
        return wakingRelay(events);
    }

    /** Lets the outbox commit with its insert, which saves one of a small transaction's few round trips. */
    @Override
    public Staged stageLast(TransactionInfo transaction, List<Outgoing> events) {
        if (!Database.onlyCommitsItsConnection(requireNonNull(transaction.manager())) || anyIsDelayed(events)) {
            return stage(events);
        }
        outbox.insertLast(transaction, events.stream().map(Outgoing::message).toList());
        return wakingRelay(events);
    }

    private Staged wakingRelay(List<Outgoing> events) {
        return committed -> {
            if (committed) {
                wakeRelay(events);
            }
        };
    }

    private void write(Statements statements, List<Outgoing> events) {
        List<Message> now = new ArrayList<>(events.size());
        for (Outgoing event : events) {
            Instant deliverAt = event.envelope().deliverAt();
            if (deliverAt != null && deliverAt.isAfter(clock.now())) {
                outbox.insertDelayed(statements, event.message(), deliverAt);
            } else {
                now.add(event.message());
            }
        }
        if (!now.isEmpty()) {
            outbox.insert(statements, now);
        }
    }

    private void wakeRelay(List<Outgoing> events) {
        relay.committed(anyIsDelayed(events));
    }

    private static boolean anyIsDelayed(List<Outgoing> events) {
        return events.stream().anyMatch(event -> event.envelope().deliverAt() != null);
    }
}
