package dev.eda.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.eda.EdaListener;
import dev.eda.EventEnvelope;
import dev.eda.EventPublisher;
import dev.eda.test.TestBus;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionTemplate;

/** Each failover is one transaction, so that the listener never sees the log shorter than it was. */
class BroadcastFailoverTests {

    @RegisterExtension
    final Apps apps = new Apps();

    private final Queue<String> heard = new ConcurrentLinkedQueue<>();
    private ConfigurableApplicationContext context;

    record Cache(Apps.Heard heard) {

        @EdaListener(value = "*", broadcast = true)
        void on(EventEnvelope event) {
            heard.add("cache", event);
        }
    }

    /** The clock of the instance that appends the new events may be behind. */
    @ParameterizedTest
    @CsvSource({"H2, 5000", "POSTGRESQL, 5000", "MARIADB, 5000", "H2, -60000"})
    void hearsTheEventsThatTakeThePositionsOfLostOnes(Databases database, long millisLater) {
        String url = database.create();
        String standby = database.create();
        publish(apps.start(standby), 1, 4, 5, 6);
        start(url);
        publish(context, 1, 2, 3);

        failOver(standby, millisLater);

        awaitHeard("cache 1", "cache 2", "cache 3", "cache 4", "cache 5", "cache 6");
    }

    @Test
    void goesBackBeforeItsOwnStart() {
        String url = Databases.H2.create();
        String standby = Databases.H2.create();
        publish(apps.start(standby), 1, 4, 5, 6);
        publish(apps.start(url), 1, 2, 3);
        start(url);
        TestBus.of(context).awaitIdle();

        failOver(standby, 5000);

        awaitHeard("cache 4", "cache 5", "cache 6");
    }

    @Test
    void repeatsNothingWhenTheLastEventThatItReadIsDeleted() {
        start(Databases.H2.create());
        publish(context, 1, 2);
        JdbcTemplate jdbc = context.getBean(JdbcTemplate.class);

        // The log's last row is never deleted, so another takes its place.
        jdbc.update("update eda_log set pos = 3, namespace = 'other' where pos = 2");
        publish(context, 3);

        awaitHeard("cache 1", "cache 2", "cache 3");
    }

    private void start(String url) {
        context = apps.start(url, heard, List.of(Cache.class));
    }

    private static void publish(ConfigurableApplicationContext context, int... numbers) {
        for (int n : numbers) {
            context.getBean(EventPublisher.class).publish("d", "t", Map.of("n", n));
            TestBus.of(context).awaitIdle();
        }
    }

    /** Replaces all but the log's first event with the standby's. */
    private void failOver(String standby, long millisLater) {
        JdbcTemplate jdbc = context.getBean(JdbcTemplate.class);
        String columns = "pos, namespace, part, " + MessageRows.COLUMNS;
        context.getBean(TransactionTemplate.class).executeWithoutResult(failover -> {
            jdbc.update("delete from eda_log where pos > 1");
            Apps.jdbc(standby)
                    .queryForList("select " + columns + " from eda_log where pos > 1")
                    .forEach(row -> jdbc.update(
                            "insert into eda_log (" + columns + ", arrived_at) values (?, ?, ?, ?, ?, ?, ?, ?, "
                                    + (System.currentTimeMillis() + millisLater) + ")",
                            row.values().toArray()));
        });
    }

    private void awaitHeard(String... lines) {
        await().atMost(Duration.ofSeconds(20))
                .untilAsserted(() -> assertThat(heard).containsExactlyInAnyOrder(lines));
    }
}
