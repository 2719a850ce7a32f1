package dev.eda.jdbc.log;

import dev.eda.jdbc.Database;
import dev.eda.jdbc.Statements;
import dev.eda.transport.PartitionAssignor;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.springframework.util.Assert;

/** One instance's access to a group's cursors. Every lease is judged by the database's clock. */
final class GroupCursors {

    private static final String PARTITIONS = "(select greatest(" + Destinations.DEFAULT_PARTITIONS
            + ", coalesce(max(partitions), 0)) from eda_destination where namespace = ?)";

    /** What decides how the partitions are shared. */
    record Overview(int partitions, int cursors, int free, int members) {}

    record Probe(long head, long server, Overview overview) {}

    private final Database database;
    private final Statements sql;
    private final String namespace;
    private final String group;
    private final String instance;

    /** The pool hides a failover, after which the log's positions may hold other events than those that were read. */
    private final long server;

    GroupCursors(Database database, String namespace, String group, String instance) {
        this.database = database;
        this.sql = database.own();
        this.namespace = namespace;
        this.group = group;
        this.instance = instance;
        this.server = sql.number("select {server}");
    }

    /** Adds the missing cursors. A partition that is added later is read whole, since its events are newer than the group. */
    void createCursors(boolean newGroupStartsAtEnd) {
        Probe probe = probe();
        Overview overview = probe.overview();
        if (overview.cursors() >= overview.partitions()) {
            return;
        }
        long start = newGroupStartsAtEnd && overview.cursors() == 0
                ? probe.head()
                : Math.max(0, sql.number("select min(pos) from eda_log") - 1);
        database.inTransaction(() -> {
            for (int number = overview.cursors(); number < overview.partitions(); number++) {
                sql.insertIfAbsent(
                        "insert into eda_cursor (consumer_group, part, namespace, pos, expires_at) values (?, ?, ?, ?, 0)",
                        group,
                        number,
                        namespace,
                        start);
            }
        });
    }

    /** Throws once another server has taken over, so that the group starts again from the cursors that it has. */
    Probe probe() {
        Probe probe = sql.query(
                        "select (select max(pos) from eda_log), " + PARTITIONS + ", count(*),"
                                + " count(case when expires_at <= {now} then 1 end),"
                                + " (select count(*) from eda_member where consumer_group = ? and expires_at > {now}), {server}"
                                + " from eda_cursor where consumer_group = ?",
                        (row, n) -> new Probe(
                                row.getLong(1),
                                row.getLong(6),
                                new Overview(row.getInt(2), row.getInt(3), row.getInt(4), row.getInt(5))),
                        namespace,
                        group,
                        group)
                .get(0);
        Assert.state(probe.server() == server, "The database has restarted or failed over");
        return probe;
    }

    void stayMember() {
        sql.upsert("eda_member", "expires_at = " + Database.LEASE_END, "consumer_group, instance", group, instance);
    }

    /**
     * How many partitions are due to this instance. It keeps those that it has and takes any that are free, not the
     * very ones that the assignor names. Instances of 0.1.0 do so too, and would never give up a particular partition.
     */
    int share(int partitions) {
        List<String> members =
                sql.strings("select instance from eda_member where consumer_group = ? and expires_at > {now}", group);
        return PartitionAssignor.shareOf(instance, members, partitions, 0).size();
    }

    /** Takes up to this many more partitions, and returns their positions. What it held before an error is free too. */
    Map<Integer, Long> acquire(int count, Set<Integer> held) {
        String available = "consumer_group = ? and (expires_at <= {now} or owner = ?)";
        String query = "select part from eda_cursor where " + available + " order by part";
        List<Integer> wanted = sql.query(query, (row, n) -> row.getInt(1), group, instance).stream()
                .filter(number -> !held.contains(number))
                .limit(count)
                .toList();
        if (wanted.isEmpty()) {
            return Map.of();
        }
        sql.update(
                "update eda_cursor set owner = ?, expires_at = " + Database.LEASE_END + " where " + available
                        + " and part in (?)",
                instance,
                group,
                instance,
                wanted);
        return sql.map(
                "select part, pos from eda_cursor where consumer_group = ? and owner = ? and part in (?)",
                (row, n) -> Map.entry(row.getInt(1), row.getLong(2)),
                group,
                instance,
                wanted);
    }

    /**
     * Returns false if any lease had run out. Such a cursor isn't moved, whether or not another has taken it yet. Nor
     * is any moved on another server, or past the end of a log that has lost its newest events: new events get those
     * positions.
     */
    boolean storeAndRenew(Map<Integer, Long> positions) {
        List<Object> values = new ArrayList<>();
        positions.forEach((number, position) -> values.addAll(List.of(number, position)));
        values.addAll(List.of(group, instance, positions.keySet(), Collections.max(positions.values()), server));
        return positions.size()
                == sql.update(
                        "update eda_cursor set pos = case part" + " when ? then ?".repeat(positions.size())
                                + " else pos end, expires_at = " + Database.LEASE_END
                                + " where consumer_group = ? and owner = ? and expires_at > {now} and part in (?)"
                                + " and ? <= (select coalesce(max(pos), 0) from eda_log) and {server} = ?",
                        values.toArray());
    }

    void release(Collection<Integer> partitions) {
        sql.update(
                "update eda_cursor set owner = null, expires_at = 0 where consumer_group = ? and owner = ? and part in (?)",
                group,
                instance,
                partitions);
    }

    /** The membership goes first, so that the others find their shares grown when they see the free partitions. */
    void leave() {
        sql.update(
                "delete from eda_member where consumer_group = ? and (instance = ? or expires_at <= {now})",
                group,
                instance);
        sql.update(
                "update eda_cursor set owner = null, expires_at = 0 where consumer_group = ? and owner = ?",
                group,
                instance);
    }
}
