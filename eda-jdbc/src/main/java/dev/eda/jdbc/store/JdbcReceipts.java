package dev.eda.jdbc.store;

import dev.eda.RetryAfterException;
import dev.eda.jdbc.Database;
import dev.eda.jdbc.Statements;
import dev.eda.jdbc.WatchedTransaction;
import dev.eda.store.Receipts;
import dev.eda.workers.EngineClock;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.springframework.dao.DataAccessException;

/** One group's receipts. */
public record JdbcReceipts(Database database, String group, EngineClock clock) implements Receipts {

    private static final int BATCH = 1_000;
    private static final Duration LOOK_AGAIN_AFTER = Duration.ofSeconds(2);

    /** The time tells this receipt from one that another instance has written since a rollback. */
    private static final String COUNT_OWN =
            "select count(*) from eda_receipt where event_id = ? and listener = ? and consumer_group = ? and created_at = ?";

    @Override
    public boolean record(String listenerId, String eventId) {
        Object[] receipt = {eventId, listenerId, group, clock.now().toEpochMilli()};
        boolean first = insert(receipt);
        if (first) {
            database.dialect()
                    .checkBeforeCommit(database, () -> database.joined().number(COUNT_OWN, receipt) > 0);
        }
        return first;
    }

    private boolean insert(Object[] receipt) {
        try {
            return database.dialect()
                    .insertWithoutQueuing(
                            database.marked(),
                            "insert into eda_receipt (event_id, listener, consumer_group, created_at) values (?, ?, ?, ?)",
                            receipt);
        } catch (DataAccessException e) {
            if (e.getCause() instanceof SQLException cause && database.dialect().isLockTimeout(cause)) {
                throw new RetryAfterException(LOOK_AGAIN_AFTER, e);
            }
            throw e;
        }
    }

    @Override
    public Runnable abortOfTransaction() {
        return WatchedTransaction.start(database);
    }

    /** Deletes a bounded number of expired receipts, and returns whether there may be more. */
    public boolean prune(Duration window, boolean onBrokers) {
        Statements sql = database.slow();
        // The window ends at the oldest event that could still be delivered again, not now: after a crash and a
        // week's standstill, the receipts of that crash are needed.
        String oldestUnread =
                "select arrived_at from eda_log where pos > (select min(pos) from eda_cursor where consumer_group = ?) order by pos limit 1";
        long end = sql.longs(oldestUnread, group).stream().reduce(clock.now().toEpochMilli(), Math::min);
        if (onBrokers) {
            // What a broker has yet to deliver again can't be seen from here, but it comes before any new receipt.
            end = Math.min(end, sql.number("select max(created_at) from eda_receipt where consumer_group = ?", group));
        }
        long cutoff = end - window.toMillis();
        List<String> expired = sql.strings(
                "select event_id from eda_receipt r where consumer_group = ? and created_at < ? and not exists"
                        + " (select 1 from eda_parked p where p.event_id = r.event_id and p.consumer_group = r.consumer_group) limit ?",
                group,
                cutoff,
                BATCH);
        if (!expired.isEmpty()) {
            sql.update(
                    "delete from eda_receipt where event_id in (?) and consumer_group = ? and created_at < ?",
                    expired,
                    group,
                    cutoff);
        }
        return expired.size() == BATCH;
    }
}
