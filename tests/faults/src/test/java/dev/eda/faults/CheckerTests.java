package dev.eda.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.eda.EventEnvelope;
import dev.eda.EventPublisher;
import dev.eda.ListenerInterceptor;
import dev.eda.TenantNames;
import dev.eda.test.TestBus;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** Breaks each promise on purpose in a running node, and shows that the checker counts it, and only it. */
@Tag("faults")
class CheckerTests {

    private static ListenerInterceptor sabotage;

    static class Saboteur {

        @Bean
        ListenerInterceptor sabotage() {
            return sabotage;
        }
    }

    private final String url = "jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1;LOCK_TIMEOUT=10000;USER=sa";
    private final JdbcTemplate jdbc = new JdbcTemplate(new DriverManagerDataSource(url));

    @Test
    void findsNothingInASoundRun() {
        assertThat(run(ListenerInterceptor.Invocation::proceed)).isEqualTo(Books.Violations.NONE);
    }

    @Test
    void countsAnEventThatWasAcknowledgedUnhandled() {
        AtomicBoolean once = new AtomicBoolean();

        assertThat(run(invocation -> {
                    if (!isApply(invocation) || once.getAndSet(true)) {
                        invocation.proceed();
                    }
                }))
                .isEqualTo(new Books.Violations(1, 0, 0, 0));
    }

    @Test
    void countsAnEventThatWasAppliedAgainAfterItsReceiptWasLost() {
        AtomicBoolean once = new AtomicBoolean();

        assertThat(run(invocation -> {
                    invocation.proceed();
                    if (isApply(invocation) && !once.getAndSet(true)) {
                        jdbc.update(
                                "delete from eda_receipt where event_id = ?", TenantNames.idOf(invocation.envelope()));
                        invocation.proceed();
                    }
                }))
                .isEqualTo(new Books.Violations(0, 1, 0, 0));
    }

    @Test
    void countsAnEventThatEscapedItsRollbackAndOneThatCameLate() {
        AtomicReference<EventEnvelope> withheld = new AtomicReference<>();
        ListenerInterceptor withhold = invocation -> {
            // It is published again outside any tenant, and its key has to get later changes, which a timer's doesn't.
            boolean suits = isApply(invocation)
                    && invocation.envelope().tenant() == null
                    && invocation.envelope().key().partitionKey().startsWith("k");
            if (!suits || !withheld.compareAndSet(null, invocation.envelope())) {
                invocation.proceed();
            }
        };

        assertThat(run(withhold, events -> {
                    Node.Changed first = withheld.get().payloadAs(Node.Changed.class);
                    await().until(() -> jdbc.queryForObject(
                                    "select count(*) from applied_change where k = ?", Integer.class, first.key())
                            > 0);
                    events.publish(first);
                    events.publish(new Node.Changed("k0", 1, "never committed"));
                }))
                .isEqualTo(new Books.Violations(0, 0, 2, 1));
    }

    private static boolean isApply(ListenerInterceptor.Invocation invocation) {
        return invocation.context().listenerId().equals("apply");
    }

    private Books.Violations run(ListenerInterceptor interceptor) {
        return run(interceptor, events -> {});
    }

    private Books.Violations run(ListenerInterceptor interceptor, Consumer<EventPublisher> meanwhile) {
        sabotage = interceptor;
        Books books = new Books(url);
        try (ConfigurableApplicationContext node =
                Node.start(List.of(Saboteur.class), "--spring.datasource.url=" + url, "--faults.seed=1")) {
            await().until(() -> books.applied() > 100);
            meanwhile.accept(node.getBean(EventPublisher.class));
            books.close();
            TestBus.of(node).awaitIdle();
            return books.check();
        }
    }
}
