package dev.eda.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.eda.DeadLetterEntry;
import dev.eda.DeadLetterStore;
import dev.eda.EdaEvent;
import dev.eda.EventKey;
import dev.eda.EventPublisher;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Timeout;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.context.PropertyPlaceholderAutoConfiguration;
import org.springframework.boot.autoconfigure.task.TaskExecutionAutoConfiguration;
import org.springframework.boot.jackson.autoconfigure.JacksonAutoConfiguration;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.util.StringUtils;

/** Starts a small application around a test's beans, and closes it afterwards. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
abstract class BusTestSupport {

    @EdaEvent(type = "order.placed", destination = "orders")
    record Placed(@EventKey String id, int total) {}

    /** What listeners have seen. Listener beans extend {@link Recording} to reach it. */
    final Seen seen = new Seen();

    final AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();

    static class Seen {
        final List<Object> all = new CopyOnWriteArrayList<>();
    }

    abstract static class Recording {
        @Autowired
        private Seen seen;

        void saw(Object value) {
            seen.all.add(value);
        }
    }

    @EnableTransactionManagement(proxyTargetClass = true)
    static class WithTransactions {
        @Bean
        PlatformTransactionManager transactionManager() {
            return new JdbcTransactionManager(new DriverManagerDataSource("jdbc:h2:mem:"));
        }
    }

    @ImportAutoConfiguration({
        EdaAutoConfiguration.class,
        JacksonAutoConfiguration.class,
        TaskExecutionAutoConfiguration.class,
        PropertyPlaceholderAutoConfiguration.class
    })
    static class Application {}

    void set(String... properties) {
        TestPropertyValues.of(properties).applyTo(context);
    }

    /** Each bean is named after its class, as component scanning would name a top-level one. */
    EventPublisher start(Class<?>... beans) {
        context.registerBean(Seen.class, () -> seen);
        for (Class<?> bean : beans) {
            context.registerBean(StringUtils.uncapitalize(bean.getSimpleName()), bean);
        }
        context.register(Application.class);
        context.refresh();
        return context.getBean(EventPublisher.class);
    }

    void publish(String eventType) {
        context.getBean(EventPublisher.class).publish("events", eventType, Map.of());
    }

    void inTransaction(Runnable work) {
        new TransactionTemplate(context.getBean(PlatformTransactionManager.class))
                .executeWithoutResult(status -> work.run());
    }

    List<DeadLetterEntry> deadLetters() {
        return context.getBean(DeadLetterStore.class).all();
    }

    void awaitSeen(Object... values) {
        eventually(() -> assertThat(seen.all).containsExactly(values));
    }

    static void eventually(ThrowingRunnable assertion) {
        await().pollInterval(Duration.ofMillis(5))
                .atMost(Duration.ofSeconds(30))
                .untilAsserted(assertion);
    }

    /** Returns once the thread that runs the action is waiting in it. */
    static Future<?> blockedIn(Runnable action) {
        FutureTask<?> task = new FutureTask<>(action, null);
        Thread thread = new Thread(task);
        thread.start();
        eventually(() -> assertThat(thread.getState()).isIn(Thread.State.WAITING, Thread.State.TIMED_WAITING));
        return task;
    }

    @AfterEach
    void close() {
        context.close();
    }
}
