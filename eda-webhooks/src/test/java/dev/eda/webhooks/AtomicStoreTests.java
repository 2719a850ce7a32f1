package dev.eda.webhooks;

import static dev.eda.webhooks.TestApp.newId;
import static org.assertj.core.api.Assertions.assertThat;

import dev.eda.testbed.DatabaseServer;
import java.math.BigDecimal;
import java.util.Map;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.JdbcTemplate;

/** The default with a database: the receipt and the event commit together. */
class AtomicStoreTests {

    abstract static class Atomic extends StoreContract {
        private String url;

        abstract String newDatabase();

        @Override
        TestApp start(TestApp.Builder app) {
            url = url != null ? url : newDatabase();
            // One consumer, so that no rebalance repeats an event.
            return app.with("spring.datasource.url=" + url, "eda.consumers.enabled=" + (one == null))
                    .start();
        }

        @Override
        long size() {
            return sql().queryForObject("select count(*) from eda_webhook_receipt", Long.class);
        }

        @Test
        void anEventThatCannotBeWrittenLeavesNoReceipt() {
            WebhookRequest request = one.signed("hmac", "{}");
            long before = size();
            sql().execute("alter table eda_outbox rename to eda_away");
            try {
                assertThat(one.send(request).outcome()).isEqualTo("503 WEBHOOK_PUBLISH_FAILED");
            } finally {
                sql().execute("alter table eda_away rename to eda_outbox");
            }

            assertThat(size()).isEqualTo(before);
            assertThat(two.send(request).status()).isEqualTo(202);
            assertHeard(1);
        }

        @Test
        void aLargeBodyArrivesWhole() {
            String text = "é😀".repeat(100_000);
            assertThat(one.deliver("hmac", "{\"a\":\"" + text + "\\u0000\",\"b\":1.10}")
                            .status())
                    .isEqualTo(202);

            assertHeard(1);
            assertThat(one.body()).isEqualTo(Map.of("a", text + "\0", "b", new BigDecimal("1.10")));
        }

        private JdbcTemplate sql() {
            return one.context.getBean(JdbcTemplate.class);
        }
    }

    @Nested
    class InH2 extends Atomic {
        @Override
        String newDatabase() {
            return "jdbc:h2:mem:" + newId();
        }
    }

    @Nested
    class InPostgres extends Atomic {
        @Override
        String newDatabase() {
            return DatabaseServer.postgres().newDatabase();
        }
    }

    @Nested
    class InMariadb extends Atomic {
        @Override
        String newDatabase() {
            return DatabaseServer.mariadb().newDatabase();
        }
    }
}
