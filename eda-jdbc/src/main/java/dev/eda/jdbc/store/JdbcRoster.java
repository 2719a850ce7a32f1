package dev.eda.jdbc.store;

import dev.eda.jdbc.Database;
import dev.eda.jdbc.Statements;
import dev.eda.store.LeaseStore;
import dev.eda.store.Roster;
import dev.eda.workers.Interval;
import dev.eda.workers.Stopwatch;
import dev.eda.workers.Workers;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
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

    /** Instances with equal listeners have equal revisions. */
    private record Other(String revision, boolean running) {}

    private final Statements sql;
    private final String group;
    private final Workers workers;
    private final String instance = UUID.randomUUID().toString();
    private final Map<String, List<Entry>> byRevision = new HashMap<>();
    private final Interval looks;
    private final Stopwatch sinceHeartbeat;

    private byte[] listeners = {};
    private String revision = "";
    private long startedAt;

    /** Null unless this instance has been out of touch with the database for minutes. */
    private @Nullable Stopwatch sinceOutage;

    private Set<Other> lastSeen = Set.of();
    private Set<Member> members = Set.of();

    public JdbcRoster(Database database, String group, Workers workers) {
        this.sql = database.own();
        this.group = group;
        this.workers = workers;
        this.looks = workers.every(FRESH_FOR);
        this.sinceHeartbeat = workers.stopwatch();
    }

    @Override
    public synchronized void join(List<Entry> entries) {
        byte[] json = JsonMapper.shared().writeValueAsBytes(entries);
        if (startedAt == 0) {
            startedAt = sql.number("select {now}");
            sinceHeartbeat.restart();
            sinceOutage = null;
        } else if (Arrays.equals(json, listeners)) {
            return;
        }
        listeners = json;
        revision = UUID.nameUUIDFromBytes(json).toString();
        write();
        looks.expire();
        if (!others().isEmpty()) {
            // Twice as long, so that no difference in the clocks' rates matters.
            Duration untilAllHaveLooked = FRESH_FOR.multipliedBy(2);
            for (Stopwatch waited = workers.stopwatch(); !waited.hasReached(untilAllHaveLooked); ) {
                workers.pause(waited.remaining(untilAllHaveLooked));
            }
        }
    }

    private void write() {
        String assignments =
                "running = true, revision = ?, listeners = ?, started_at = ?, expires_at = " + Database.LEASE_END;
        sql.upsert(
                "eda_roster", assignments, "consumer_group, instance", revision, listeners, startedAt, group, instance);
    }

    @Override
    public synchronized boolean heartbeat() {
        if (startedAt == 0 || !sinceHeartbeat.hasReached(LeaseStore.HEARTBEAT)) {
            return false;
        }
        String renew = "update eda_roster set expires_at = " + Database.LEASE_END
                + " where consumer_group = ? and instance = ?";
        if (sql.update(renew, group, instance) == 0) {
            write();
        }
        if (sinceHeartbeat.hasReached(GRACE.dividedBy(2))) {
            sinceOutage = workers.stopwatch();
        }
        sinceHeartbeat.restart();
        return true;
    }

    @Override
    public synchronized Set<Member> others() {
        looks.runIfDue(this::look);
        return members;
    }

    private void look() {
        // After a long outage everyone's row is old, and that says nothing until they have had time to come back.
        boolean steady = sinceOutage == null || sinceOutage.hasReached(LeaseStore.DURATION.multipliedBy(3));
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
    }

    private List<Entry> read(String wanted) {
        String query = "select listeners from eda_roster where consumer_group = ? and revision = ? limit 1";
        return sql.query(query, (row, n) -> Rosters.parse(row.getBytes(1)), group, wanted).stream()
                .flatMap(List::stream)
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
}
