package dev.eda.jdbc.dialect;

import dev.eda.jdbc.Database;
import dev.eda.workers.Interval;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * A low-water mark: an id at or below which the outbox will never have a row again. While any old snapshot is open, PostgreSQL keeps
 * deleted rows, and a scan from the start would pass all of them in every round.
 *
 * <p>The proof: a writer locks the table before it draws an id, and keeps the lock until it ends. So once an id has
 * been seen, any lower one belongs to a transaction that has ended or holds the lock now. When those holders have
 * ended too, the next round sees every such row. None of this depends on timing.
 */
final class OutboxWatermark {

    /** Changes when ids could have gone back: after a restart or failover, and when the table is truncated. */
    private static final String EPOCH = "({server} || '/' || pg_relation_filenode('eda_outbox'))";

    /** The watermark in SQL. It takes {@link #epoch()} and {@link #value()}. */
    static final String BOUND = "(select case when " + EPOCH + " = ? then ? else 0 end)";

    // A prepared transaction changes its name, and has no process.
    private static final String PREPARED = "prepared";

    private static final String WRITERS = "select " + EPOCH + ", array(select case when pid is null then '" + PREPARED
            + "' else virtualtransaction end from pg_locks where relation = cast('eda_outbox' as regclass) and mode = 'RowExclusiveLock'"
            + " and database = (select oid from pg_database where datname = current_database()))";

    static final Duration LOOK_EVERY = Duration.ofMillis(200);

    private record Look(String epoch, Set<String> writers) {}

    private final Database database;
    private final Interval looks;
    private String epoch = "";
    private long watermark;

    /** No row at or below this can appear any more, though some may still be there. */
    private long sealed;

    /** What will be sealed once the awaited writers have ended. */
    private long candidate;

    private final Set<String> awaited = new HashSet<>();

    OutboxWatermark(Database database, Interval looks) {
        this.database = database;
        this.looks = looks;
    }

    /** The watermark holds only while the server's epoch equals this. */
    String epoch() {
        return epoch;
    }

    long value() {
        return watermark;
    }

    void afterRound(long highestMoved, boolean full) {
        watermark = Math.max(watermark, full ? Math.min(sealed, highestMoved) : sealed);
        looks.runIfDue(() -> advance(highestMoved, look()));
    }

    /** Goes back to the start of the outbox. */
    void reset() {
        watermark = 0;
        sealed = 0;
        candidate = 0;
        awaited.clear();
    }

    private void advance(long highestMoved, Look now) {
        if (!now.epoch().equals(epoch)) {
            epoch = now.epoch();
            reset();
            return;
        }
        awaited.retainAll(now.writers());
        if (awaited.isEmpty() && !now.writers().contains(PREPARED)) {
            sealed = Math.max(sealed, candidate);
            candidate = highestMoved;
            awaited.addAll(now.writers());
        }
    }

    private Look look() {
        return database.own()
                .query(
                        WRITERS,
                        (row, n) -> new Look(row.getString(1), Set.copyOf(List.of((String[])
                                row.getArray(2).getArray()))))
                .get(0);
    }
}
