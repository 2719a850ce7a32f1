package dev.eda.jdbc.dialect;

import dev.eda.jdbc.Database;
import dev.eda.jdbc.store.JdbcReceipts;
import dev.eda.spi.TransactionInfo;
import dev.eda.workers.EngineClock;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Receipts with PostgreSQL's fast paths: any number in one statement, or one in the round trip of the commit. */
final class PostgresReceipts extends JdbcReceipts {

    private static final String LIMIT_WAIT = "set_config('lock_timeout', '250ms', true)";

    /** The application's own limit on waits is back once the rows have been gathered. */
    private static final String INSERT_NEW =
            "with usual as (select current_setting('lock_timeout') as wait, " + LIMIT_WAIT + "),"
                    + " added as (" + INSERT
                    + " select unnest(cast(? as text[])), ?, ?, ? from usual on conflict do nothing returning event_id)"
                    + " select coalesce(array_agg(cast(event_id as text)), '{}'), set_config('lock_timeout', (select wait from usual), true) from added";

    /** If the insert fails, the server skips the commit. */
    private static final String INSERT_AND_COMMIT =
            INSERT + " select ?, ?, ?, ? where " + LIMIT_WAIT + " is not null; commit";

    private volatile boolean behindPooler;

    PostgresReceipts(Database database, String group, EngineClock clock) {
        super(database, group, clock);
    }

    @Override
    protected Set<String> insert(String listenerId, List<String> eventIds, long now) {
        return database.marked()
                .query(
                        INSERT_NEW,
                        (row, n) -> Set.of((String[]) row.getArray(1).getArray()),
                        eventIds.toArray(String[]::new),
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
        return !behindPooler && Database.onlyCommitsItsConnection(manager);
    }

    /** Behind a pooler, it takes a first statement of ours to let other instances find the transaction. */
    @Override
    public boolean recordWithCommit(String listenerId, String eventId) {
        if (!TransactionSynchronizationManager.isSynchronizationActive()) {
            return false;
        }
        if (!database.inspectJoined(database.sessions()::markForLife)) {
            behindPooler = true;
            return false;
        }
        for (TransactionSynchronization each : TransactionSynchronizationManager.getSynchronizations()) {
            if (each instanceof TransactionInfo transaction
                    && transaction.writeLast(onlyCommitFollows -> write(listenerId, eventId, onlyCommitFollows))) {
                AbortCheck.watch(database);
                return true;
            }
        }
        return false;
    }

    private void write(String listenerId, String eventId, boolean onlyCommitFollows) {
        long now = clock.now().toEpochMilli();
        if (onlyCommitFollows) {
            unlessLocked(() -> database.committing().update(INSERT_AND_COMMIT, eventId, listenerId, group, now));
        } else if (unlessLocked(() -> insert(listenerId, List.of(eventId), now)).isEmpty()) {
            throw new DuplicateKeyException("Another instance has handled the event " + eventId + " meanwhile");
        }
    }
}
