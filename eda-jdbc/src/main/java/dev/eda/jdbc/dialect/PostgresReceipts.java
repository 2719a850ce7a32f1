package dev.eda.jdbc.dialect;

import dev.eda.jdbc.Database;
import dev.eda.jdbc.DeferredWrite;
import dev.eda.jdbc.Statements;
import dev.eda.jdbc.store.JdbcReceipts;
import dev.eda.workers.EngineClock;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DuplicateKeyException;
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

    /** With so short an array, PostgreSQL would plan the statement anew each time. */
    private static final String INSERT_ONE = INSERT_NEW.formatted("?");

    private static final String INSERT_MANY = INSERT_NEW.formatted("unnest(cast(? as text[]))");
    private static final String INSERT_OR_FAIL = INSERT + " select ?, ?, ?, ? where " + LIMIT_WAIT + " is not null; ";

    /** Whether it has turned out that receipts can't wait for the commit here. */
    private volatile boolean writesFirst;

    PostgresReceipts(Database database, String group, EngineClock clock) {
        super(database, group, clock);
    }

    @Override
    protected Set<String> insert(String listenerId, List<String> eventIds, long now) {
        return database.marked()
                .query(
                        eventIds.size() == 1 ? INSERT_ONE : INSERT_MANY,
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
        if (!database.inspectJoined(database.sessions()::markForLife)) {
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
            if (write(() -> insert(listenerId, List.of(eventId), now)).isEmpty()) {
                throw new DuplicateKeyException("Another instance has handled the event " + eventId + " meanwhile");
            }
        }

        @Override
        public void runBefore(Statements statements, String sql, @Nullable Object[] values) {
            Object[] receipt = {eventId, listenerId, group, now};
            write(() -> statements.update(INSERT_OR_FAIL + sql, concat(receipt, values)));
        }

        private <T> T write(Supplier<T> insert) {
            try {
                return unlessLocked(insert);
            } catch (BadSqlGrammarException e) {
                // The listener has switched to a role or a search path from which the table is out of reach.
                writesFirst = true;
                throw e;
            }
        }
    }
}
