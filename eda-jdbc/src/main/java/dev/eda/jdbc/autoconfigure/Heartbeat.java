package dev.eda.jdbc.autoconfigure;

import dev.eda.jdbc.Database;
import dev.eda.jdbc.Sessions;
import dev.eda.jdbc.Statements;
import dev.eda.jdbc.UnpooledConnections;
import dev.eda.store.LeaseStore;
import dev.eda.workers.Loop;
import dev.eda.workers.Stopwatch;
import dev.eda.workers.Workers;
import java.sql.Connection;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.transaction.TransactionException;

/**
 * Tells the other instances that this one is alive, reads the database's clock, and ends the sessions that nobody will
 * finish. If the pool doesn't serve it in time, it goes around the pool, so that a busy instance never counts as dead.
 */
final class Heartbeat implements Loop.Job {

    private static final Log log = LogFactory.getLog(Heartbeat.class);

    private static final Duration WAIT_FOR_POOL = Duration.ofSeconds(2);

    /** For this long after a sign of silent connections, the others are suspect too, and the pool isn't renewed again. */
    private static final Duration SUSPICION = Duration.ofSeconds(30);

    /** The first instance to see a dead one may lack the right to end its sessions. */
    private static final Duration DEAD_ROWS_STAY = Duration.ofMinutes(1);

    /** A slower answer says too little about when the clock was read. */
    private static final Duration SLOWEST_READING = Duration.ofSeconds(1);

    private final Database database;
    private final Supplier<Collection<Database>> tenantDatabases;
    private final Set<Integer> buriedAtTenants = ConcurrentHashMap.newKeySet();
    private final Sessions sessions;
    private final Workers workers;
    private final Executor executor;
    private final Loop loop;
    private final Stopwatch sinceBeat;
    private final Stopwatch sinceOutage;
    private final Stopwatch sinceLook;
    private volatile @Nullable Stopwatch sinceSilence;
    private volatile long millisAtLook;
    private CompletableFuture<?> throughPool = CompletableFuture.completedFuture(true);

    /** It reads the clock at once, since nothing may run by a wrong one. */
    Heartbeat(Database database, Supplier<Collection<Database>> tenantDatabases, Workers workers) {
        this.tenantDatabases = tenantDatabases;
        this.database = database;
        this.sessions = database.sessions();
        this.workers = workers;
        this.executor = workers.executor("eda-heartbeat-");
        this.loop = workers.loop("eda-heartbeat", this);
        this.sinceBeat = workers.stopwatch();
        this.sinceOutage = workers.stopwatch();
        this.sinceLook = workers.stopwatch();
        this.millisAtLook = database.own().number("select {now}");
        workers.clock().follow(Instant.ofEpochMilli(millisAtLook));
        sessions.onTrouble(loop::wakeUp);
    }

    void start() {
        loop.start();
    }

    void stop() {
        loop.stop(Duration.ofSeconds(1));
    }

    @Override
    public Duration round() {
        Stopwatch spent = workers.stopwatch();
        if (sessions.takeSilence()) {
            noteSilence();
        }
        if (throughPool.isDone()) {
            throughPool = CompletableFuture.runAsync(() -> beatOn(database.dataSource()::getConnection), executor);
        }
        if (!workers.waitUntil(throughPool::isDone, WAIT_FOR_POOL)
                && beatOn(() -> UnpooledConnections.open(database))
                && !throughPool.isDone()
                && !HikariPools.isExhausted(database.dataSource())) {
            noteSilence();
        }
        return spent.remaining(LeaseStore.HEARTBEAT);
    }

    private void noteSilence() {
        if (!isSuspicious()) {
            sinceSilence = workers.stopwatch();
            log.info("A connection to the database doesn't answer, so the others are suspect too");
            HikariPools.renew(database.dataSource());
        }
    }

    private boolean isSuspicious() {
        Stopwatch since = sinceSilence;
        return since != null && !since.hasReached(SUSPICION);
    }

    /** A failure isn't reported, since the loops that do the work report the same outage. */
    private boolean beatOn(Callable<@Nullable Connection> source) {
        try (Connection connection = source.call()) {
            if (connection != null) {
                beat(database.on(connection));
            }
            return connection != null;
        } catch (Exception e) {
            log.debug("The heartbeat failed", e);
            return false;
        }
    }

    private void beat(Statements sql) {
        sql.upsert("eda_instance", "expires_at = " + Database.LEASE_END, "id", sessions.instance());
        if (sinceBeat.hasReached(LeaseStore.DURATION.minus(LeaseStore.HEARTBEAT))) {
            sinceOutage.restart();
        }
        sinceBeat.restart();
        sessions.endAbandoned(sql);
        // Trouble brings extra beats, which must not shorten the time for which a connection is watched.
        if (!sinceLook.hasReached(WAIT_FOR_POOL)) {
            return;
        }
        long expected = millisAtLook + sinceLook.elapsed().toMillis();
        sinceLook.restart();
        Stopwatch asked = workers.stopwatch();
        long now = sql.number("select {now}");
        millisAtLook = now;
        // A jump of the database's clock, or a suspended machine that wakes, makes everyone's row old at once.
        if (now - expected > LeaseStore.HEARTBEAT.toMillis()) {
            sinceOutage.restart();
        }
        if (!asked.hasReached(SLOWEST_READING)) {
            workers.clock().follow(Instant.ofEpochMilli(now));
        }
        sessions.abortSilent(sql, isSuspicious(), executor);
        // After an outage everyone's row is old, and that says nothing until they have had time to come back.
        if (sinceOutage.hasReached(LeaseStore.DURATION)) {
            List<Integer> dead =
                    sql.query("select id from eda_instance where expires_at < ?", (row, n) -> row.getInt(1), now);
            buriedAtTenants.retainAll(dead);
            dead.forEach(id -> bury(sql, id));
        }
    }

    private void buryAtTenant(Database ofTenant, int instance) {
        try {
            ofTenant.sessions().endAllOf(ofTenant.own(), instance);
        } catch (DataAccessException | TransactionException e) {
            log.debug("Couldn't end a dead instance's sessions in a tenant's database", e);
        }
    }

    private void bury(Statements sql, int instance) {
        if (buriedAtTenants.add(instance)) {
            tenantDatabases.get().forEach(ofTenant -> executor.execute(() -> buryAtTenant(ofTenant, instance)));
        }
        int found = sessions.endAllOf(sql, instance);
        if (found > 0) {
            log.warn("Another instance has stopped answering, so its " + found
                    + " session(s) on the database are being ended");
        }
        sql.update(
                "delete from eda_instance where id = ? and expires_at < {now} - ?",
                instance,
                DEAD_ROWS_STAY.toMillis());
    }

    /** An instance that has stopped may still use its connections, and must not be taken for a frozen one. */
    @Override
    public void finish() {
        workers.waitUntil(throughPool::isDone, WAIT_FOR_POOL);
        try {
            database.own().update("delete from eda_instance where id = ?", sessions.instance());
        } catch (DataAccessException | TransactionException e) {
            log.debug("Couldn't remove this instance's row, which will expire by itself", e);
        }
    }
}
