package dev.eda.jdbc.inbox;

import dev.eda.bridge.Acceptor;
import dev.eda.bridge.ClaimStore;
import dev.eda.bridge.Entry;
import dev.eda.jdbc.Database;
import dev.eda.jdbc.Deadlocks;
import dev.eda.jdbc.Statements;
import dev.eda.spi.PublishTarget;
import dev.eda.workers.EngineClock;
import dev.eda.workers.Workers;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;

/** Receipts in a table with the columns of {@code eda_inbox}. */
public final class JdbcClaimStore implements ClaimStore {

    private static final int BATCH = 1_000;

    private final ReceiptDialect dialect;
    private final Statements sql;
    private final String table;
    private final Workers workers;
    private final EngineClock clock;

    public JdbcClaimStore(Database database, String table, Workers workers) {
        this.table = table;
        this.workers = workers;
        this.dialect = ReceiptDialect.of(database.dialect());
        this.sql = database.own();
        this.clock = workers.clock();
    }

    /** The caller has seen to it that the outbox is in this store's database. */
    @Override
    public Optional<Acceptor> atomicWith(PublishTarget.InStorage outbox, Duration timeToLive) {
        return Optional.of(new OutboxAcceptor(outbox, this, timeToLive, workers));
    }

    @Override
    public Outcome claim(String key, Duration lease) {
        if (!Deadlocks.retrying(() -> insert(List.of(key), Entry.pending(clock.now(), lease)))
                .isEmpty()) {
            return Outcome.CLAIMED;
        }
        List<Boolean> pending =
                sql.query("select pending from " + table + " where digest = ?", (row, n) -> row.getBoolean(1), key);
        return pending.contains(false) ? Outcome.CONFIRMED : Outcome.HELD;
    }

    /**
     * Writes confirmed receipts in the open transaction, and returns those that were new. A rival transaction with one
     * of the same keys waits for this one's outcome; the keys are sorted, so that two can't wait for each other.
     */
    Set<String> record(SortedSet<String> keys, Duration timeToLive) {
        return insert(List.copyOf(keys), Entry.confirmed(clock.now(), timeToLive));
    }

    private Set<String> insert(List<String> keys, Entry entry) {
        return dialect.insert(
                sql,
                table,
                keys,
                !entry.confirmed(),
                entry.expiresAt(),
                clock.now().toEpochMilli());
    }

    @Override
    public void confirm(String key, Duration timeToLive) {
        Entry entry = Entry.confirmed(clock.now(), timeToLive);
        int updated = Deadlocks.retrying(() -> sql.update(
                "update " + table + " set pending = false, expires_at = ? where digest = ?", entry.expiresAt(), key));
        // The claim may have run out and been pruned.
        if (updated == 0) {
            Deadlocks.retrying(() -> insert(List.of(key), entry));
        }
    }

    @Override
    public void release(String key) {
        Deadlocks.retrying(() -> sql.update("delete from " + table + " where digest = ? and pending", key));
    }

    /** Takes back a receipt that the open transaction has just written. */
    void forget(String key) {
        sql.update("delete from " + table + " where digest = ?", key);
    }

    @Override
    public boolean prune() {
        long now = clock.now().toEpochMilli();
        List<String> expired = sql.query(
                "select digest from " + table + " where expires_at <= ? order by expires_at limit ?",
                (row, n) -> row.getString(1),
                now,
                BATCH);
        if (!expired.isEmpty()) {
            sql.update("delete from " + table + " where digest in (?) and expires_at <= ?", expired, now);
        }
        return expired.size() == BATCH;
    }
}
