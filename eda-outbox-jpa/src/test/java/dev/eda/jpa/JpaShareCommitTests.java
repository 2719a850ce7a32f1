package dev.eda.jpa;

import static org.assertj.core.api.Assertions.assertThat;

import dev.eda.EdaListener;
import dev.eda.EventEnvelope;
import dev.eda.EventHeaders;
import dev.eda.EventPublisher;
import dev.eda.test.TestBus;
import dev.eda.testbed.DatabaseServer;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Transactional;

class JpaShareCommitTests {

    /** Each event changes one row through JPA and then with SQL, so it needs the last event's changes both ways. */
    static class Depositor {
        private final Accounts accounts;
        private final JdbcTemplate jdbc;
        private final Queue<Long> transactionIds = new ConcurrentLinkedQueue<>();

        Depositor(Accounts accounts, JdbcTemplate jdbc) {
            this.accounts = accounts;
            this.jdbc = jdbc;
        }

        @Transactional
        @EdaListener(id = "depositor", shareCommit = true)
        void on(Account.Changed event) {
            transactionIds.add(jdbc.queryForObject("select txid_current()", Long.class));
            jdbc.update("update account set balance = balance + 1 where id = ?", event.id());
            accounts.findById(event.id()).orElseThrow().balance += event.balance();
        }

        long transactions() {
            return transactionIds.stream().distinct().count();
        }
    }

    @Test
    void eachEventFindsTheEntitiesAsItsOwnTransactionWould() {
        try (ConfigurableApplicationContext context =
                Bank.start(DatabaseServer.postgres().newDatabase(), List.of(Depositor.class))) {
            JdbcTemplate jdbc = context.getBean(JdbcTemplate.class);
            jdbc.update("insert into account (id, balance) values ('a', 0)");
            Queue<EventEnvelope> flushed = new ConcurrentLinkedQueue<>();
            context.getBean(EventPublisher.class).subscribe("account.flushed", flushed::add);

            context.getBean(EventPublisher.class)
                    .publishAll(Stream.generate(() -> new Account.Changed("a", 1_000))
                            .limit(200)
                            .toList());
            TestBus.of(context).awaitIdle(Duration.ofMinutes(1));

            assertThat(jdbc.queryForObject("select balance from account", Integer.class))
                    .isEqualTo(200_200);
            assertThat(context.getBean(Depositor.class).transactions()).isLessThan(200);
            assertThat(flushed)
                    .as("What an entity's callback publishes is caused by the event that changed the entity")
                    .hasSize(200)
                    .noneMatch(event -> event.eventId().equals(event.headers().get(EventHeaders.CAUSATION_ID)))
                    .extracting(event -> event.headers().get(EventHeaders.CAUSATION_ID))
                    .doesNotHaveDuplicates();
        }
    }
}
