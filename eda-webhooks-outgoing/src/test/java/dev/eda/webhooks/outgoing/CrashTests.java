package dev.eda.webhooks.outgoing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.eda.EventPublisher;
import dev.eda.testbed.ChildJvm;
import dev.eda.testbed.DatabaseServer;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionTemplate;

/** A process is killed while it publishes and sends to a receiver that fails at random, and another takes over. */
@Tag("faults")
class CrashTests {
    private static final long SEED = 19;
    private static final int KEYS = 10;

    private static ConfigurableApplicationContext start(String database, String url) {
        return Apps.start(
                database,
                "eda.webhooks.outgoing.endpoints.crm.url=" + url,
                "eda.webhooks.outgoing.endpoints.crm.secret=" + Apps.SECRET,
                "eda.webhooks.outgoing.retry-schedule=" + "10ms,".repeat(30));
    }

    static final class Publisher {
        private Publisher() {}

        public static void main(String[] args) {
            ConfigurableApplicationContext app = start(args[0], args[1]);
            JdbcTemplate sql = app.getBean(JdbcTemplate.class);
            sql.execute("create table paid (number integer)");
            for (int i = 0; i < 2_000; i++) {
                int number = i;
                app.getBean(TransactionTemplate.class).executeWithoutResult(status -> {
                    sql.update("insert into paid values (?)", number);
                    app.getBean(EventPublisher.class).publish(new Apps.Paid("k" + number % KEYS, number));
                    sql.execute("select pg_sleep(0.005)");
                    if (number % 7 == 0) {
                        status.setRollbackOnly();
                    }
                });
            }
        }
    }

    @Test
    void everyCommittedEventArrivesInOrderAndNoOther() throws Exception {
        String database = DatabaseServer.postgres().newDatabase();
        Random random = new Random(SEED);
        Set<Integer> accepted = Collections.synchronizedSet(new LinkedHashSet<>());
        try (Receiver receiver = new Receiver()) {
            receiver.answer = (call, exchange) -> {
                int roll = random.nextInt(10);
                // A 0 is an event that is taken, and whose reply is lost.
                if (roll == 0 || roll > 2) {
                    accepted.add(call.number());
                }
                if (roll > 0) {
                    exchange.sendResponseHeaders(roll > 2 ? 200 : 500, -1);
                }
            };
            try (ChildJvm child = ChildJvm.start(Publisher.class, ChildJvm.quickStart(), database, receiver.url())) {
                await().atMost(Duration.ofMinutes(2)).until(() -> receiver.calls.size() >= 100);
                child.kill();
            }
            try (var app = start(database, receiver.url())) {
                List<Integer> committed = app.getBean(JdbcTemplate.class)
                        .queryForList("select number from paid order by number", Integer.class);
                await().atMost(Duration.ofMinutes(2)).until(() -> accepted.containsAll(committed));

                assertThat(receiver.numbers()).isSubsetOf(committed).hasSizeGreaterThan(committed.size());
                assertThat(receiver.calls.stream()
                                .map(call -> call.header("webhook-id") + call.body())
                                .distinct())
                        .hasSameSizeAs(committed);
                assertThat(receiver.calls.stream()
                                .map(call -> call.header("webhook-id"))
                                .distinct())
                        .hasSameSizeAs(committed);
                assertThat(List.copyOf(accepted).stream()
                                .collect(Collectors.groupingBy(number -> number % KEYS))
                                .values())
                        .allSatisfy(ofKey -> assertThat(ofKey).isSorted());
            }
        }
    }
}
