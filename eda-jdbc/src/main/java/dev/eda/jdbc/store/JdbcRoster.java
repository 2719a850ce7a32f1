package dev.eda.jdbc.store;

import dev.eda.jdbc.Database;
import dev.eda.jdbc.Statements;
import dev.eda.spi.LeaseStore;
import dev.eda.spi.Roster;
import java.lang.reflect.Member;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.logging.LogFactory;
import org.springframework.dao.DataAccessException;
import org.springframework.transaction.TransactionException;
import tools.jackson.databind.json.JsonMapper;

/** One instance's row in a group's roster, and its view of the others'. */
public final class JdbcRoster implements Roster {

    /** How long events are kept for the listeners of a newer instance that has gone, in case it is restarting. */
    private static final Duration GRACE = Duration.ofMinutes(5);

    /**
     * A look at the roster serves for this long from its start, which spares most batches a query. In return an
     * instance that joins with other listeners waits that long, so that every look in use has seen it.
     */
    private static final Duration FRESH_FOR = Duration.ofMillis(100);

    /** Long enough for several restarts, between which Kubernetes waits up to five minutes. */
    private static final Duration CRASHES_COUNT_FOR = Duration.ofMinutes(20);

    private static final JsonMapper JSON = JsonMapper.shared();

    /** Instances with equal listeners have equal revisions. */
    private record Other(String revision, boolean running) {}

    private record Instance(String group, boolean running, List<Entry> listeners) {}

    private final Statements sql;
    private final String group;
    private final String instance = UUID.randomUUID().toString();
    private final Map<String, List<Entry>> byRevision = new HashMap<>();

    private byte[] listeners = {};
    private String revision = "";
    private long startedAt;
    private long lastLook;
    private long lastHeartbeat;
    private long steadySince;
    private Set<Other> lastSeen = Set.of();
    private Set<Member> members = Set.of();

    public JdbcRoster(Database database, String group) {
        this.sql = database.own();
        this.group = group;
    }

    @Override
    public synchronized void join(List<Entry> entries) {
        byte[] json = JSON.writeValueAsBytes(entries);
        if (startedAt == 0) {
            startedAt = sql.number("select {now}");
            lastHeartbeat = System.nanoTime();
            steadySince = lastHeartbeat - GRACE.toNanos();
        } else if (Arrays.equals(json, listeners)) {
            return;
        }
        listeners = json;
        revision = UUID.nameUUIDFromBytes(json).toString();
        write();
        lastLook = System.nanoTime() - FRESH_FOR.toNanos();
        if (!others().isEmpty()) {
            waitUntilOthersHaveLooked();
        }
    }

    private static void waitUntilOthersHaveLooked() {
        // Twice as long, so that no difference in the clocks' rates matters.
        long end = System.nanoTime() + 2 * FRESH_FOR.toNanos();
        for (long left = end - System.nanoTime(); left > 0; left = end - System.nanoTime()) {
            LockSupport.parkNanos(left);
        }
    }

    private void write() {
        String update =
                "update eda_roster set running = true, revision = ?, listeners = ?, started_at = ?, expires_at = "
                        + Database.LEASE_END + " where consumer_group = ? and instance = ?";
        if (sql.update(update, revision, listeners, startedAt, group, instance) == 0) {
            sql.update(
                    "insert into eda_roster (running, revision, listeners, started_at, expires_at, consumer_group, instance) values (true, ?, ?, ?, "
                            + Database.LEASE_END + ", ?, ?)",
                    revision,
                    listeners,
                    startedAt,
                    group,
                    instance);
        }
    }

    @Override
    public synchronized boolean heartbeat() {
        long silence = System.nanoTime() - lastHeartbeat;
        if (silence < Database.HEARTBEAT.toNanos()) {
            return false;
        }
        if (sql.update(
                        "update eda_roster set expires_at = " + Database.LEASE_END
                                + " where consumer_group = ? and instance = ?",
                        group,
                        instance)
                == 0) {
            write();
        }
        lastHeartbeat = System.nanoTime();
        if (silence > GRACE.toNanos() / 2) {
            steadySince = lastHeartbeat;
        }
        return true;
    }

    @Override
    public synchronized Set<Member> others() {
        long now = System.nanoTime();
        if (now - lastLook < FRESH_FOR.toNanos()) {
            return members;
        }
        // After a long outage everyone's row is old, and that says nothing until they have had time to come back.
        boolean steady = System.nanoTime() - steadySince > 3 * Database.LEASE.toNanos();
        Set<Other> seen = Set.copyOf(sql.query(
                "select revision, case when expires_at > {now} then 1 else 0 end from eda_roster where consumer_group = ? and revision <> ?"
                        + " and (expires_at > {now} or (started_at > ? and expires_at > {now} - ?))",
                (row, n) -> new Other(row.getString(1), row.getInt(2) == 1),
                group,
                revision,
                startedAt,
                steady ? GRACE.toMillis() : Integer.MAX_VALUE));
        if (!seen.equals(lastSeen)) {
            byRevision.keySet().retainAll(seen.stream().map(Other::revision).toList());
            members = seen.stream()
                    .map(other -> new Member(byRevision.computeIfAbsent(other.revision(), this::read), other.running()))
                    .collect(Collectors.toUnmodifiableSet());
            lastSeen = seen;
        }
        lastLook = now;
        return members;
    }

    private List<Entry> read(String wanted) {
        return instances(sql, " where consumer_group = ? and revision = ? limit 1", group, wanted)
                .flatMap(other -> other.listeners().stream())
                .toList();
    }

    /** An instance that was killed a moment ago has missed its heartbeat, although its row hasn't expired yet. */
    @Override
    public int recentCrashes() {
        return (int) sql.number(
                "select count(*) from eda_roster where consumer_group = ? and running = true and expires_at < {now} + ? and expires_at > {now} - ?",
                group,
                LeaseStore.DURATION.minus(LeaseStore.HEARTBEAT.multipliedBy(2)).toMillis(),
                CRASHES_COUNT_FOR.toMillis());
    }

    @Override
    public synchronized void leave() {
        startedAt = 0;
        try {
            sql.update(
                    "update eda_roster set expires_at = {now}, running = false where consumer_group = ? and instance = ?",
                    group,
                    instance);
        } catch (DataAccessException | TransactionException e) {
            LogFactory.getLog(JdbcRoster.class).debug("Couldn't leave the roster; the row will expire by itself", e);
        }
    }

    /** The ids and aliases of the listeners that the group's running instances have. */
    public static Set<String> liveListeners(Database database, String group) {
        return instances(database.own(), " where consumer_group = ? and expires_at > {now}", group)
                .flatMap(instance -> instance.listeners().stream())
                .flatMap(entry -> Stream.concat(Stream.of(entry.id()), entry.aliases().stream()))
                .collect(Collectors.toSet());
    }

    /** By group of the namespace, whether one of the instances that have had this listener is still running. */
    public static Map<String, Boolean> groupsWith(Database database, String namespace, String listenerId) {
        // On the caller's connection, if it holds one: callers that each waited for a second could empty the pool.
        return instances(database.joined(), "")
                .filter(instance -> instance.group().startsWith(Database.scoped(namespace, ""))
                        && instance.listeners().stream()
                                .anyMatch(entry -> entry.id().equals(listenerId)))
                .collect(Collectors.toMap(
                        instance -> Database.unscoped(instance.group()), Instance::running, Boolean::logicalOr));
    }

    /** By group of the namespace, the ids of the listeners that its instances have had within the last day. */
    public static Map<String, Set<String>> listenersByGroup(Database database, String namespace) {
        return instances(database.own(), "")
                .filter(instance -> instance.group().startsWith(Database.scoped(namespace, "")))
                .collect(Collectors.groupingBy(
                        instance -> Database.unscoped(instance.group()),
                        Collectors.flatMapping(
                                instance -> instance.listeners().stream().map(Entry::id), Collectors.toSet())));
    }

    private static Stream<Instance> instances(Statements sql, String where, Object... values) {
        return sql
                .query(
                        "select consumer_group, case when expires_at > {now} then 1 else 0 end, listeners from eda_roster"
                                + where,
                        (row, n) -> new Instance(
                                row.getString(1),
                                row.getInt(2) == 1,
                                List.of(JSON.readValue(row.getBytes(3), Entry[].class))),
                        values)
                .stream();
    }

    /** Deletes what instances that are long gone have left. */
    public static void prune(Database database) {
        for (String table : List.of("eda_roster", "eda_member")) {
            database.own()
                    .update(
                            "delete from " + table + " where expires_at < {now} - ?",
                            Duration.ofDays(1).toMillis());
        }
    }
}
