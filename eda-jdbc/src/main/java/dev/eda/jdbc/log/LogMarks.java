package dev.eda.jdbc.log;

import dev.eda.jdbc.Database;
import dev.eda.transport.History.Mark;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether the log is still the one that a reader has seen. A mark's stamp is the time at which its row arrived.
 * Commits are lost only from the end, so if that row is unchanged, no earlier position has been given out again.
 */
record LogMarks(Database database) {

    /** The mark of a reader that has seen nothing, which holds for every log. */
    static final Mark BEGINNING = new Mark(0, 0);

    /** Instances stamp their rows by their own clocks, so a row can be a little newer than the one after it. */
    private static final long DISORDER_MILLIS = 1_000;

    Mark head() {
        Mark head = headIfHolds(BEGINNING);
        return head == null ? BEGINNING : head;
    }

    /** One statement reads both, so that no failover comes between the two. */
    @Nullable
    Mark headIfHolds(Mark mark) {
        record Found(Mark head, long stamp) {}
        List<Found> rows = database.own()
                .query(
                        "select pos, arrived_at, coalesce((select arrived_at from eda_log where pos = ?), -1)"
                                + " from eda_log where pos = (select max(pos) from eda_log)",
                        (row, n) -> new Found(new Mark(row.getLong(1), row.getLong(2)), row.getLong(3)),
                        mark.position());
        Found found = rows.isEmpty() ? new Found(BEGINNING, -1) : rows.get(0);
        boolean holds = found.stamp() >= 0
                ? found.stamp() == mark.stamp()
                : mark.equals(BEGINNING) || (found.head().position() > mark.position() && hasNothingNewer(mark));
        return holds ? found.head() : null;
    }

    boolean holds(Mark mark) {
        return headIfHolds(mark) != null;
    }

    /** For a mark whose row has been pruned, compacted or erased. */
    private boolean hasNothingNewer(Mark mark) {
        return database
                .own()
                .longs("select arrived_at from eda_log where pos < ? order by pos desc limit 1", mark.position())
                .stream()
                .allMatch(arrived -> arrived <= mark.stamp() + DISORDER_MILLIS);
    }

    /** The position after which come the events that arrived later than the mark's. */
    long lastAsOldAs(Mark mark) {
        return LogPositions.lastBefore(database, Instant.ofEpochMilli(mark.stamp() + 1));
    }
}
