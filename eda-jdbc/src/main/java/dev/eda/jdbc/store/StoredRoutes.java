package dev.eda.jdbc.store;

import dev.eda.jdbc.Database;
import dev.eda.jdbc.Statements;
import dev.eda.store.Storage;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Which providers an application used last, and what it has left in the tables for each. */
public final class StoredRoutes {

    private final Database database;
    private final Statements sql;
    private final String application;

    public StoredRoutes(Database database, String application) {
        this.database = database;
        this.sql = database.slow();
        this.application = application;
    }

    public Map<String, String> read() {
        return sql.map(
                "select destination, provider from eda_route where application = ?",
                (row, n) -> Map.entry(row.getString(1), row.getString(2)),
                application);
    }

    /** Under a lock, since instances often start together. */
    public void save(Map<String, String> routes) {
        database.underLogLock(() -> {
            sql.update("delete from eda_route where application = ?", application);
            routes.forEach((destination, provider) -> sql.update(
                    "insert into eda_route (application, destination, provider) values (?, ?, ?)",
                    application,
                    destination,
                    provider));
            return routes;
        });
    }

    public Map<String, Long> backlog(String provider, String outbox, List<String> groups) {
        boolean log = provider.equals(Storage.PROVIDER);
        Map<String, Long> counts = new HashMap<>();
        add(counts, database.dialect().packedRows().eventsInRow(), "eda_outbox where application = ?", outbox);
        count(counts, "eda_delayed where application = ?", outbox);
        count(
                counts,
                "eda_parked where consumer_group in (?) and state <> 'DISCARDED' and source like ?",
                groups,
                log ? "log/%" : provider + ":%");
        if (log) {
            count(
                    counts,
                    "eda_cursor c join eda_log l on l.pos > c.pos and l.part = c.part and l.namespace = c.namespace where c.consumer_group in (?)",
                    groups);
        } else {
            count(counts, "eda_parked where consumer_group = ? and state <> 'DISCARDED'", outbox);
        }
        return counts;
    }

    private void count(Map<String, Long> counts, String rows, Object... values) {
        add(counts, "1", rows, values);
    }

    private void add(Map<String, Long> counts, String ofRow, String rows, Object... values) {
        sql.query(
                        "select destination, sum(" + ofRow + ") from " + rows + " group by destination",
                        (row, n) -> Map.entry(row.getString(1), row.getLong(2)),
                        values)
                .forEach(count -> counts.merge(count.getKey(), count.getValue(), Long::sum));
    }
}
