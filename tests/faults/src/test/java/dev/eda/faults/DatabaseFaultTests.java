package dev.eda.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.eda.testbed.DatabaseServer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** One round by default. {@code -Plong-faults} runs many, and {@code -Dfaults.seed} changes the seed. */
@Execution(ExecutionMode.CONCURRENT)
@Tag("faults")
class DatabaseFaultTests {

    private static final long SEED = Long.getLong("faults.seed", 1);

    @ParameterizedTest
    @ValueSource(strings = {"PostgreSQL", "MariaDB"})
    void breaksNoPromiseThroughKillsFreezesAndDatabaseCrashes(String product) {
        try (DatabaseServer server =
                        product.equals("MariaDB") ? DatabaseServer.privateMariadb() : DatabaseServer.privatePostgres();
                Cluster cluster = new Cluster(server.newDatabase(), 3, SEED, List.of())) {
            Runnable crashDatabase = () -> {
                server.kill();
                server.restart();
            };
            cluster.suffer(
                    Integer.getInteger("faults.rounds", 1),
                    List.of(
                            cluster::killAndReplaceOne,
                            cluster::terminateAndReplaceOne,
                            cluster::freezeOne,
                            crashDatabase));

            assertThat(cluster.settle()).as("with seed %d", SEED).isEqualTo(Books.Violations.NONE);
            assertThat(cluster.books().committed()).isGreaterThan(1_000);
        }
    }

    @Test
    void movesAKilledInstancesPartitionsWithinFifteenSeconds() {
        String url = DatabaseServer.postgres().newDatabase();
        JdbcTemplate jdbc = new JdbcTemplate(new DriverManagerDataSource(url));
        Callable<List<Integer>> shares =
                () -> jdbc.queryForList("select count(*) from eda_cursor group by owner", Integer.class);
        try (Cluster cluster = new Cluster(url, 2, SEED, List.of())) {
            await().until(shares, List.of(8, 8)::equals);
            cluster.killOne();

            await().atMost(Duration.ofSeconds(15)).until(shares, List.of(16)::equals);
            assertThat(cluster.settle()).isEqualTo(Books.Violations.NONE);
        }
    }

    @Test
    void finishesItsWorkBeforeThePoolClosesOnSigterm() {
        String url = DatabaseServer.postgres().newDatabase();
        JdbcTemplate jdbc = new JdbcTemplate(new DriverManagerDataSource(url));
        try (Cluster cluster = new Cluster(url, 1, SEED, List.of())) {
            // Slow enough that there is always work in flight.
            jdbc.execute(
                    "create function slow() returns trigger language plpgsql as 'begin perform pg_sleep(0.3); return new; end'");
            jdbc.execute("create trigger slow before insert on applied_change for each row execute function slow()");
            await().until(() -> cluster.books().committed() > cluster.books().applied() + 50);
            int appliedBefore = cluster.books().applied();

            String log = cluster.terminateOne();
            assertThat(log).contains("Shutdown completed").doesNotContain("has been closed", "dev.eda.workers.Loop");
            assertThat(cluster.books().applied()).isGreaterThan(appliedBefore);
            assertThat(jdbc.queryForObject("select count(owner) from eda_cursor", Integer.class))
                    .isZero();

            jdbc.execute("drop trigger slow on applied_change");
            cluster.addOne();
            assertThat(cluster.settle()).isEqualTo(Books.Violations.NONE);
        }
    }
}
