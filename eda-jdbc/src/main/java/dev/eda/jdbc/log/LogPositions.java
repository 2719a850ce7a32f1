package dev.eda.jdbc.log;

import dev.eda.Timestamps;
import dev.eda.jdbc.Database;
import dev.eda.jdbc.Statements;
import java.time.Instant;

/** Finds places in the log. */
public final class LogPositions {

    private LogPositions() {}

    /** The position up to which every group of the namespace has read, but no higher than the limit. */
    static long readByAll(Statements sql, String namespace, long limit) {
        return Math.min(
                limit,
                sql.number("select coalesce(min(pos), ?) from eda_cursor where namespace = ?", limit, namespace));
    }

    /** The position after which come the events that arrived at or after the time. Times have no index, but they rise. */
    public static long lastBefore(Database database, Instant time) {
        long millis = Timestamps.millisNotBefore(time);
        long low = Math.max(0, database.own().number("select min(pos) from eda_log") - 1);
        long high = database.own().number("select max(pos) from eda_log");
        while (low < high) {
            long middle = low + (high - low + 1) / 2;
            // Pruning leaves gaps, so the row looked at is the first from there on.
            if (database
                    .own()
                    .longs("select arrived_at from eda_log where pos >= ? order by pos limit 1", middle)
                    .stream()
                    .allMatch(arrived -> arrived < millis)) {
                low = middle;
            } else {
                high = middle - 1;
            }
        }
        return low;
    }
}
