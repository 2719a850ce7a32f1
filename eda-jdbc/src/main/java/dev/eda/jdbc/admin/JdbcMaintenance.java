package dev.eda.jdbc.admin;

import dev.eda.jdbc.Database;
import dev.eda.jdbc.Statements;
import dev.eda.jdbc.log.RetentionMarks;
import dev.eda.jdbc.store.ChainRepair;
import dev.eda.spi.Maintenance;
import dev.eda.spi.Progress;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** One namespace's bulk deletions. Rows are chosen by plain reads and deleted by key, so that no range is locked. */
public final class JdbcMaintenance implements Maintenance {

    private static final int BATCH = 1_000;

    /** How many ids one statement looks through where no index helps. */
    private static final int SPAN = 20_000;

    /** A receipt is dated by the instance that wrote it, whose clock may differ from the provider's. */
    private static final Duration CLOCK_MARGIN = Duration.ofMinutes(5);

    private final Database database;
    private final Statements sql;
    private final String namespace;

    public JdbcMaintenance(Database database, String namespace) {
        this.database = database;
        this.sql = database.own();
        this.namespace = namespace;
    }

    @Override
    public boolean isRunning(String group) {
        return exists("eda_roster where consumer_group = ? and expires_at > {now}", scoped(group));
    }

    @Override
    public boolean knows(String group) {
        return Stream.of("eda_cursor", "eda_parked", "eda_receipt")
                .anyMatch(table -> exists(table + " where consumer_group = ?", scoped(group)));
    }

    @Override
    public void retireGroup(String group, Progress progress) {
        deleteParked("consumer_group = ?", progress, scoped(group));
        deleteReceipts(group, "", progress);
        for (String table : List.of("eda_pause", "eda_roster", "eda_member", "eda_cursor")) {
            sql.update("delete from " + table + " where consumer_group = ?", scoped(group));
        }
        sql.update("delete from eda_listener where namespace = ? and listener_group = ?", namespace, group);
    }

    /** Its receipts expire like any others. */
    @Override
    public void retireListener(String group, String listenerId, Progress progress) {
        deleteParked("consumer_group = ? and listener = ?", progress, scoped(group), listenerId);
        new JdbcPauses(database, namespace).resume(group, listenerId);
        new ChainRepair(database, scoped(group)).tidy();
    }

    @Override
    public boolean hasParkedSince(String group, Instant time) {
        return exists(
                "eda_parked where consumer_group = ? and state <> 'DISCARDED' and arrived_at >= ?",
                scoped(group),
                Database.millisNotBefore(time));
    }

    @Override
    public void deleteReceipts(String group, Instant since, Progress progress) {
        deleteReceipts(
                group, " and created_at >= " + (Database.millisNotBefore(since) - CLOCK_MARGIN.toMillis()), progress);
    }

    /** Upstream first, as in {@link #erase}. */
    @Override
    public Set<String> destinations() {
        Set<String> found = new HashSet<>();
        found.addAll(ownedDestinations("eda_delayed", "application"));
        found.addAll(ownedDestinations("eda_outbox", "application"));
        found.addAll(names("select distinct destination from eda_log where namespace = ?", namespace));
        found.addAll(ownedDestinations("eda_parked", "consumer_group"));
        found.addAll(names("select destination from eda_loss where namespace = ?", namespace));
        found.addAll(names("select name from eda_destination where namespace = ?", namespace));
        return found;
    }

    private List<String> ownedDestinations(String table, String ownerColumn) {
        return names(
                "select distinct destination from " + table + " where " + ownerColumn + " in (?)",
                Distinct.owners(sql, table, ownerColumn, namespace));
    }

    private List<String> names(String query, Object value) {
        return sql.query(query, (row, n) -> row.getString(1), value);
    }

    /** Upstream first, so that an event that moves on meanwhile is found further down. */
    @Override
    public void erase(String destination, String key, Progress progress) {
        new RetentionMarks(database, namespace).remember(destination);
        for (String application : Distinct.owners(sql, "eda_delayed", "application", namespace)) {
            eraseFrom("eda_delayed", "id", "application", application, destination, key, progress);
        }
        for (String application : Distinct.owners(sql, "eda_outbox", "application", namespace)) {
            eraseFrom("eda_outbox", "id", "application", application, destination, key, progress);
        }
        // The log's last row gives the next position, so it is emptied and not deleted.
        long last = sql.number("select max(pos) from eda_log");
        progress.advance(sql.update(
                "update eda_log set namespace = '', destination = '', event_key = null, event_type = '', event_id = '', body = ? where pos = ? and namespace = ? and destination = ? and event_key = ?",
                new byte[0],
                last,
                namespace,
                destination,
                key));
        scan(
                "eda_log",
                "pos",
                "namespace",
                namespace,
                sql.number("select min(pos) from eda_log"),
                last - 1,
                destination,
                key,
                progress);
        for (String group : Distinct.owners(sql, "eda_parked", "consumer_group", namespace)) {
            eraseFrom("eda_parked", "id", "consumer_group", group, destination, key, progress);
        }
    }

    private void eraseFrom(
            String table,
            String id,
            String ownerColumn,
            String owner,
            String destination,
            String key,
            Progress progress) {
        String rows = "(" + id + ") from " + table + " where " + ownerColumn + " = ?";
        scan(
                table,
                id,
                ownerColumn,
                owner,
                sql.number("select min" + rows, owner),
                sql.number("select max" + rows, owner),
                destination,
                key,
                progress);
    }

    private void scan(
            String table,
            String id,
            String ownerColumn,
            String owner,
            long first,
            long last,
            String destination,
            String key,
            Progress progress) {
        String owned = " from " + table + " where " + ownerColumn + " = ? and ";
        for (long from = first; from <= last; from += SPAN) {
            List<Long> ids = sql.longs(
                    "select " + id + owned + id + " between ? and ? and destination = ? and event_key = ?",
                    owner,
                    from,
                    Math.min(last, from + SPAN - 1),
                    destination,
                    key);
            database.dialect().deleteOwned(sql, table, ownerColumn, owner, id, ids);
            progress.advance(ids.size());
        }
    }

    private void deleteParked(String condition, Progress progress, Object... values) {
        progress.expect(sql.number("select count(*) from eda_parked where " + condition, values));
        List<Long> ids;
        do {
            ids = sql.longs("select id from eda_parked where " + condition + " limit " + BATCH, values);
            sql.deleteByIds("eda_parked", "id", ids);
            progress.advance(ids.size());
        } while (ids.size() == BATCH);
    }

    private void deleteReceipts(String group, String condition, Progress progress) {
        progress.expect(
                sql.number("select count(*) from eda_receipt where consumer_group = ?" + condition, scoped(group)));
        List<String> ids;
        do {
            ids = sql.query(
                    "select event_id from eda_receipt where consumer_group = ?" + condition + " limit " + BATCH,
                    (row, n) -> row.getString(1),
                    scoped(group));
            progress.advance(sql.update(
                    "delete from eda_receipt where event_id in (?) and consumer_group = ?", ids, scoped(group)));
        } while (ids.size() == BATCH);
    }

    private boolean exists(String rows, Object... values) {
        return !sql.longs("select 1 from " + rows + " limit 1", values).isEmpty();
    }

    private String scoped(String group) {
        return Database.scoped(namespace, group);
    }
}
