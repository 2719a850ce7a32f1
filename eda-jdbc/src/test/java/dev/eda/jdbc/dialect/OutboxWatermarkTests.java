package dev.eda.jdbc.dialect;

import static org.assertj.core.api.Assertions.assertThat;

import dev.eda.jdbc.Database;
import dev.eda.jdbc.TableNames;
import dev.eda.testbed.DatabaseServer;
import dev.eda.workers.EngineClock;
import dev.eda.workers.Workers;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/** Plays the writers and the relay on one thread, so that every order of events can be chosen. */
class OutboxWatermarkTests {

    private final String url = DatabaseServer.postgres().newDatabase();
    private final List<SingleConnectionDataSource> sessions = new ArrayList<>();
    private final JdbcTemplate jdbc = new JdbcTemplate(session());
    private final Database database = new Database(session(), new TableNames(null, "eda_"), Dialects::forProduct);
    private final OutboxWatermark watermark =
            new OutboxWatermark(database, new Workers(new EngineClock()).every(Duration.ZERO));
    private final List<Long> relayed = new ArrayList<>();

    @BeforeEach
    void createTable() {
        jdbc.execute("create table eda_outbox (id bigint generated always as identity primary key)");
    }

    @AfterEach
    void closeSessions() {
        sessions.forEach(SingleConnectionDataSource::destroy);
    }

    private SingleConnectionDataSource session() {
        SingleConnectionDataSource session = new SingleConnectionDataSource(url, true);
        sessions.add(session);
        return session;
    }

    private Connection writer() throws SQLException {
        Connection connection = session().getConnection();
        connection.setAutoCommit(false);
        return connection;
    }

    private static void insert(Connection writer) {
        new JdbcTemplate(new SingleConnectionDataSource(writer, true)).update("insert into eda_outbox default values");
    }

    /** Moves rows as the relay does, and returns whether it found any. */
    private boolean round(int max) {
        List<Long> ids = database.own()
                .longs(
                        "select id from eda_outbox where id > " + OutboxWatermark.BOUND + " order by id limit ?",
                        watermark.epoch(),
                        watermark.value(),
                        max);
        if (!ids.isEmpty()) {
            relayed.addAll(ids);
            database.own().deleteByIds("eda_outbox", "id", ids);
            watermark.afterRound(ids.get(ids.size() - 1), ids.size() == max);
        }
        return !ids.isEmpty();
    }

    private void publishAndRelay(int rounds) {
        for (int n = 0; n < rounds; n++) {
            jdbc.update("insert into eda_outbox default values");
            round(100);
        }
    }

    @Test
    void risesBehindTheRelay() {
        publishAndRelay(10);

        assertThat(watermark.value()).isBetween(7L, 10L);
    }

    @Test
    void staysBelowAnOpenTransactionsRowAndRisesAfterIt() throws SQLException {
        publishAndRelay(5);
        Connection slow = writer();
        insert(slow);
        publishAndRelay(10);
        assertThat(watermark.value()).isBetween(1L, 5L);

        slow.commit();
        publishAndRelay(5);

        assertThat(relayed).contains(6L);
        assertThat(watermark.value()).isGreaterThan(16);
    }

    @Test
    void doesNotPassLateRowsThatAFullRoundLeftOut() throws SQLException {
        publishAndRelay(3);
        Connection slow = writer();
        for (int n = 0; n < 10; n++) {
            insert(slow);
        }
        publishAndRelay(1);
        slow.commit();

        for (int n = 0; n < 10; n++) {
            round(1);
        }

        assertThat(relayed).hasSize(14);
    }

    @Test
    void noLongerCountsOnceIdsHaveGoneBack() {
        publishAndRelay(10);
        jdbc.execute("truncate eda_outbox restart identity");
        relayed.clear();

        publishAndRelay(3);

        assertThat(relayed).containsExactly(1L, 2L, 3L);
        assertThat(watermark.value()).isLessThanOrEqualTo(3);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void noOrderOfCommitsHidesARow(int seed) throws SQLException {
        Random random = new Random(seed);
        List<Connection> writers = List.of(writer(), writer(), writer());
        long inserted = 0;
        for (int step = 0; step < 600; step++) {
            Connection writer = writers.get(random.nextInt(writers.size()));
            switch (random.nextInt(4)) {
                case 0 -> {
                    insert(writer);
                    inserted++;
                }
                case 1 -> writer.commit();
                default -> round(1 + random.nextInt(3));
            }
        }
        for (Connection writer : writers) {
            writer.commit();
        }
        round(1_000);

        assertThat(watermark.value()).isPositive();
        assertThat(relayed.stream().sorted())
                .isEqualTo(LongStream.rangeClosed(1, inserted).boxed().toList());
    }
}
