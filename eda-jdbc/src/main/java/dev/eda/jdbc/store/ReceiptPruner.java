package dev.eda.jdbc.store;

import dev.eda.jdbc.Database;
import dev.eda.jdbc.Statements;
import dev.eda.store.Receipts;
import dev.eda.workers.EngineClock;
import java.time.Duration;
import java.util.List;

/** Deletes one group's receipts once they have expired. */
public record ReceiptPruner(Database database, String group, EngineClock clock) {

    private static final int BATCH = 1_000;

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
            String newest =
                    "select created_at from eda_receipt where consumer_group = ? and listener not like ? order by created_at desc limit 1";
            end = sql.longs(newest, group, Receipts.DISCARD_PREFIX + "%").stream()
                    .reduce(end, Math::min);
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
