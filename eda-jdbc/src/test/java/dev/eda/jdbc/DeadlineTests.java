package dev.eda.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.eda.RetryAfterException;
import dev.eda.jdbc.autoconfigure.EdaDatabases;
import dev.eda.store.LeaseStore;
import dev.eda.store.Receipts;
import dev.eda.test.conformance.Rig;
import dev.eda.test.conformance.Threads;
import dev.eda.testbed.SilentProxy;
import dev.eda.workers.EngineClock;
import dev.eda.workers.Workers;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

class DeadlineTests {

    @RegisterExtension
    final Apps apps = new Apps();

    /** The cases wait side by side, since each takes about as long as a deadline. */
    @Test
    void givesUpSilentConnectionsButNotWorkThatIsOnlyLong() throws IOException {
        List<Runnable> cases = new ArrayList<>();
        for (Databases database : List.of(Databases.POSTGRESQL, Databases.MARIADB)) {
            SilentProxy proxy = new SilentProxy(database.create());
            Rig cutOff = apps.rig(proxy.url()).with("eda.retries", 5).with("eda.retry-delay", "100ms");
            apps.keep(proxy);
            cutOff.context();
            Rig healthy = apps.rig(database);
            healthy.context();
            cases.add(() -> recoversFromSilence(cutOff, proxy, database));
            cases.add(() -> finishesLongWork(healthy, database));
        }
        Threads.inParallel(cases.size(), n -> cases.get(n).run());
    }

    /** The server never hears that the old connections are closed, so their receipts stay locked until EDA ends them. */
    private static void recoversFromSilence(Rig rig, SilentProxy proxy, Databases database) {
        CountDownLatch silent = new CountDownLatch(1);
        rig.ledger.does((step, context) -> {
            Threads.pass(silent);
            if (step.key().equals("querying")) {
                rig.jdbc().execute("select 1");
            }
        });
        List<String> keys = List.of("committing", "querying");
        keys.forEach(key -> rig.publish(key, 1, 2));
        await().until(() -> rig.ledger.attempts().size() == keys.size());

        proxy.silence();
        silent.countDown();

        JdbcTemplate direct = Apps.jdbc(proxy.url());
        await("recovery on " + database)
                .pollInterval(Duration.ofMillis(500))
                .atMost(Duration.ofSeconds(30))
                .until(() -> Apps.count(direct, "ledger") == 2 * keys.size());
        rig.publish("later", 1);
        await().atMost(Duration.ofSeconds(30)).until(() -> rig.booked("later"), List.of(1)::equals);
        keys.forEach(key -> assertThat(rig.booked(key)).containsExactly(1, 2));
    }

    private static void finishesLongWork(Rig rig, Databases database) {
        String sleep = sleep(database, Deadline.USUAL.toSeconds() + 3);
        rig.ledger.does((step, context) -> rig.jdbc().execute(sleep));
        rig.publish("a", 1);

        Statements slow = rig.context().getBean(EdaDatabases.class).own().slow();
        assertThat(slow.query(sleep, (row, n) -> n)).hasSize(1);

        await().atMost(Duration.ofSeconds(30)).until(() -> rig.booked("a"), List.of(1)::equals);
        assertThat(rig.ledger.attempts()).hasSize(1);
    }

    @Test
    void letsACommitRunTheApplicationsLongWork() {
        List<Runnable> cases = List.of(this::commitsWithASlowDeferredTrigger, this::commitsWithASlowFlush);
        Threads.inParallel(cases.size(), n -> cases.get(n).run());
    }

    /** On PostgreSQL the application's commit is sent along with the insert into the outbox. */
    private void commitsWithASlowDeferredTrigger() {
        Rig rig = apps.rig(Databases.POSTGRESQL);
        rig.jdbc().execute("create table orders (id int)");
        rig.jdbc()
                .execute("create function slow_check() returns trigger language plpgsql as 'begin perform pg_sleep("
                        + (Deadline.USUAL.toSeconds() + 3) + "); return null; end'");
        rig.jdbc()
                .execute("create constraint trigger checked after insert on orders initially deferred"
                        + " for each row execute function slow_check()");

        rig.inTransaction(transaction -> {
            rig.jdbc().execute("insert into orders values (1)");
            rig.publish("a", 1);
        });

        await().atMost(Duration.ofSeconds(30)).until(() -> rig.booked("a"), List.of(1)::equals);
    }

    /** JPA's last flush, too, comes after EDA has learnt that the transaction is completing. */
    private void commitsWithASlowFlush() {
        Rig rig = apps.rig(Databases.MARIADB);
        rig.ledger.does((step, context) ->
                TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                    @Override
                    public void beforeCompletion() {
                        rig.jdbc().execute(sleep(Databases.MARIADB, Deadline.USUAL.toSeconds() + 3));
                    }
                }));

        rig.publish("a", 1);

        await().atMost(Duration.ofSeconds(40)).until(() -> rig.booked("a"), List.of(1)::equals);
        assertThat(rig.ledger.attempts()).hasSize(1);
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MARIADB"})
    void endsATimedOutListenersStatementOnTheServer(Databases database) {
        Rig rig = apps.rig(database)
                .with("eda.listeners.ledger.timeout", "2s")
                .with("eda.retries", 3)
                .with("eda.retry-delay", "10ms");
        rig.ledger.does((step, context) -> {
            if (context.attempt() == 1) {
                rig.jdbc().execute(sleep(database, 300));
            }
        });

        rig.publish("a", 1);

        await().atMost(Duration.ofSeconds(30)).until(() -> rig.booked("a"), List.of(1)::equals);
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MARIADB"})
    void leavesAConnectionAloneOnceItsTransactionIsOver(Databases database) {
        Rig rig = apps.rig(database);
        Receipts receipts = receiptsOf(rig);
        Runnable abort = rig.transactions().execute(transaction -> {
            Runnable ofFirst = receipts.abortOfTransaction();
            record(receipts, "first");
            return ofFirst;
        });

        rig.inTransaction(transaction -> {
            record(receipts, "second");
            abort.run();
        });

        assertThat(Apps.count(rig.jdbc(), "eda_receipt")).isEqualTo(2);
    }

    @ParameterizedTest
    @EnumSource
    void putsAnEventOffWhileAnotherTransactionHasItsReceipt(Databases database) {
        if (database == Databases.MARIADB) {
            Databases.assumeMariadbItself();
        }

        Rig rig = apps.rig(database.create().replace("LOCK_TIMEOUT=10000", "LOCK_TIMEOUT=500"));
        Receipts receipts = receiptsOf(rig);
        Supplier<Boolean> record = () -> rig.transactions().execute(transaction -> record(receipts, "event"));

        rig.inTransaction(transaction -> {
            assertThat(record(receipts, "event")).isTrue();
            assertThat(CompletableFuture.supplyAsync(record))
                    .failsWithin(Duration.ofSeconds(10))
                    .withThrowableThat()
                    .withCauseInstanceOf(RetryAfterException.class);
        });

        assertThat(record.get()).isFalse();
    }

    @Test
    void staysAliveWhileThePoolIsExhausted() throws SQLException {
        String url = Databases.POSTGRESQL.create();
        DataSource pool = apps.rig(url)
                .with("spring.datasource.hikari.maximum-pool-size", 2)
                .context()
                .getBean(DataSource.class);
        Callable<Long> aliveUntil = () ->
                Apps.jdbc(url).queryForObject("select coalesce(max(expires_at), 0) from eda_instance", Long.class);

        apps.keep(pool.getConnection());
        apps.keep(pool.getConnection());
        long beyondEarlierBeats = System.currentTimeMillis() + LeaseStore.DURATION.toMillis();

        await().atMost(Duration.ofSeconds(20)).until(aliveUntil, time -> time > beyondEarlierBeats);
    }

    @Test
    void putsTheApplicationsOwnLimitsBack() {
        Rig rig = apps.rig(Databases.POSTGRESQL.create() + "&socketTimeout=77");
        Receipts receipts = receiptsOf(rig);

        rig.inTransaction(transaction -> {
            rig.jdbc().execute("set local lock_timeout = '9s'");
            assertThat(List.of(record(receipts, "event"), record(receipts, "event")))
                    .containsExactly(true, false);

            assertThat(rig.jdbc().queryForObject("show lock_timeout", String.class))
                    .isEqualTo("9s");
            assertThat(rig.jdbc().execute(Connection::getNetworkTimeout)).isEqualTo(77_000);
        });
    }

    private static Receipts receiptsOf(Rig rig) {
        Database database = rig.context().getBean(EdaDatabases.class).own();
        return database.dialect().receipts(database, "group", new Workers(new EngineClock()));
    }

    private static boolean record(Receipts receipts, String eventId) {
        return receipts.record("listener", Set.of(eventId)).contains(eventId);
    }

    private static String sleep(Databases database, long seconds) {
        return (database == Databases.POSTGRESQL ? "select pg_sleep(" : "select sleep(") + seconds + ")";
    }
}
