package dev.eda.jdbc.store;

import dev.eda.jdbc.Database;
import dev.eda.jdbc.Statements;
import dev.eda.store.RateStore;
import java.util.List;

/** One group's rates. A row is changed only if it is as it was read, so no lock can stay with a frozen instance. */
public record JdbcRates(Database database, String group) implements RateStore {

    private static final String ROW = " where consumer_group = ? and listener = ?";

    /** A reservation further ahead than this was made under a clock that was wrong, or for a rate that is no more. */
    private static final int MAX_RESERVATIONS_AHEAD = 1_000;

    @Override
    public long reserve(String listenerId, long now, long length) {
        Statements sql = database.own();
        while (true) {
            List<Long> found = sql.longs("select reserved_until from eda_rate" + ROW, group, listenerId);
            long start = found.isEmpty() || (found.get(0) - now) / length > MAX_RESERVATIONS_AHEAD
                    ? now
                    : Math.max(now, found.get(0));
            boolean reserved = found.isEmpty()
                    ? sql.insertIfAbsent(
                            "insert into eda_rate (reserved_until, consumer_group, listener) values (?, ?, ?)",
                            start + length,
                            group,
                            listenerId)
                    : sql.update(
                                    "update eda_rate set reserved_until = ?" + ROW + " and reserved_until = ?",
                                    start + length,
                                    group,
                                    listenerId,
                                    found.get(0))
                            > 0;
            if (reserved) {
                return start;
            }
        }
    }
}
