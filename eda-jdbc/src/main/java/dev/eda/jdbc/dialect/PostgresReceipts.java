package dev.eda.jdbc.dialect;

import dev.eda.jdbc.Database;
import dev.eda.jdbc.DeferredWrite;
import dev.eda.jdbc.Statements;
import dev.eda.jdbc.outbox.NotRelayedException;
import dev.eda.jdbc.outbox.OutboxGuard;
import dev.eda.jdbc.store.JdbcReceipts;
import dev.eda.workers.Workers;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.BadSqlGrammarException;
import org.springframework.transaction.PlatformTransactionManager;

/** Receipts with PostgreSQL's fast paths: any number in one statement, or one in the round trip of the commit. */
final class PostgresReceipts extends JdbcReceipts {

    private static final String LIMIT_WAIT = "set_config('lock_timeout', '250ms', true)";

    /** The application's own limit on waits is back once the rows have been gathered. */
    private static final String INSERT_NEW = "with usual as (select current_setting('lock_timeout') as wait, "
            + LIMIT_WAIT + "),"
            + " added as (" + INSERT + " select %s, ?, ?, ? from usual on conflict do nothing returning event_id)"
            + " select coalesce(array_agg(cast(event_id as text)), '{}'), set_config('lock_timeout', (select wait from usual), true) from added";

    private static final String INSERT_NEW_WITHOUT_LIMIT =
            "with added as (" + INSERT + " select %s, ?, ?, ? on conflict do nothing returning event_id)"
                    + " select coalesce(array_agg(cast(event_id as text)), '{}') from added";

    /** With so short an array, PostgreSQL would plan the statement anew each time. */
    private final String insertOne;

    private final String insertMany;

    /** Receipts are looked up in the default database and schema, and a listener may work in a tenant's. */
    private final OutboxGuard guard;

    private final String insertOrFail;

    /** Whether it has turned out that receipts can't wait for the commit here. */
    private volatile boolean writesFirst;

    PostgresReceipts(Database database, String group, Workers workers, boolean limitsWaits) {
        super(database, group, workers.clock());
        String insertNew = limitsWaits ? INSERT_NEW : INSERT_NEW_WITHOUT_LIMIT;
        this.insertOne = insertNew.formatted("?");
        this.insertMany = insertNew.formatted("unnest(cast(? as text[]))");
        this.guard = new OutboxGuard(database, workers);
        this.insertOrFail = INSERT + " select ?, ?, ?, " + guard.checkedTime()
                + (limitsWaits ? " where " + LIMIT_WAIT + " is not null" : "");
    }

    @Override
    protected Set<String> insert(String listenerId, List<String> eventIds, long now) {
        return database.marked()
                .query(
                        eventIds.size() == 1 ? insertOne : insertMany,
                        (row, n) -> Set.of((String[]) row.getArray(1).getArray()),
                        eventIds.size() == 1 ? eventIds.get(0) : eventIds.toArray(String[]::new),
                        listenerId,
                        group,
                        now)
                .get(0);
    }

    @Override
    protected void checkBeforeCommit(BooleanSupplier receiptIsThere) {
        AbortCheck.watch(database);
    }

    @Override
    public boolean canRecordWithCommit(PlatformTransactionManager manager) {
        return !writesFirst && Database.onlyCommitsItsConnection(manager);
    }

    /** Behind a pooler, it takes a first statement of ours to let other instances find the transaction. */
    @Override
    public boolean recordWithCommit(String listenerId, String eventId) {
        if (!database.inspectJoined(connection ->
                guard.isKnownAddress(connection) && database.sessions().markForLife(connection))) {
            writesFirst = true;
            return false;
        }
        AbortCheck.watch(database);
        return new Receipt(listenerId, eventId).defer();
    }

    private final class Receipt extends DeferredWrite {

        private final String listenerId;
        private final String eventId;
        private final long now = clock.now().toEpochMilli();

        Receipt(String listenerId, String eventId) {
            super(database);
            this.listenerId = listenerId;
            this.eventId = eventId;
        }

        @Override
        protected void runAlone() {
            write(database.joined(), "", new Object[0]);
        }

        @Override
        public void runBefore(Statements statements, String sql, @Nullable Object[] values) {
            write(statements, "; " + sql, values);
        }

        private void write(Statements statements, String more, @Nullable Object[] values) {
            Object[] receipt = {eventId, listenerId, group, now, guard.schema()};
            try {
                unlessLocked(() -> guard.check(statements).update(insertOrFail + more, concat(receipt, values)));
            } catch (BadSqlGrammarException | NotRelayedException e) {
                // The listener has switched to a role or a search path from which the table is out of reach.
                writesFirst = true;
                throw e;
            }
        }
    }
}
