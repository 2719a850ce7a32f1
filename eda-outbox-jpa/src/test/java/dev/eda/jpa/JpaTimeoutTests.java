package dev.eda.jpa;

import static org.awaitility.Awaitility.await;

import dev.eda.DeliveryContext;
import dev.eda.EdaListener;
import dev.eda.EventPublisher;
import dev.eda.testbed.DatabaseServer;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Transactional;

class JpaTimeoutTests {

    static class Sleeper {

        private final Accounts accounts;
        private final JdbcTemplate jdbc;

        Sleeper(Accounts accounts, JdbcTemplate jdbc) {
            this.accounts = accounts;
            this.jdbc = jdbc;
        }

        @Transactional
        @EdaListener(id = "sleeper", timeout = "3s")
        void on(Account.Changed event, DeliveryContext context) {
            accounts.save(new Account(context.attempt() == 1 ? "first" : "later"));
            if (context.attempt() == 1) {
                jdbc.execute("select pg_sleep(300)");
            }
        }
    }

    @Test
    void endsATimedOutListenersTransactionSoThatItsRetryCanCommit() {
        try (ConfigurableApplicationContext context =
                Bank.start(DatabaseServer.postgres().newDatabase(), List.of(Sleeper.class), "eda.retry-delay=10ms")) {
            JdbcTemplate jdbc = context.getBean(JdbcTemplate.class);

            context.getBean(EventPublisher.class).publish(new Account.Changed("a", 1));

            await().atMost(Duration.ofSeconds(30))
                    .until(() -> jdbc.queryForList("select id from account", String.class), List.of("later")::equals);
        }
    }
}
