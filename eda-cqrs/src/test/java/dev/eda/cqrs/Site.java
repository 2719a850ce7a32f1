package dev.eda.cqrs;

import static org.awaitility.Awaitility.await;

import dev.eda.cqrs.empty.Root;
import dev.eda.cqrs.store.Events;
import dev.eda.test.TestBus;
import dev.eda.testbed.BrokerServer;
import dev.eda.testbed.DatabaseServer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.springframework.boot.autoconfigure.AutoConfigurationPackages;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.support.TransactionTemplate;

/** A database and perhaps a broker, on which a test starts applications. They are closed after the test. */
final class Site implements AfterEachCallback {

    static final Duration SOON = Duration.ofSeconds(40);

    record App(ConfigurableApplicationContext context) {

        <T> T bean(Class<T> type) {
            return context.getBean(type);
        }

        CommandGateway commands() {
            return bean(CommandGateway.class);
        }

        List<StoredEvent> run(Object command) {
            return commands().sendAndWait(command);
        }

        long version(String stream) {
            return bean(EventStore.class).read(stream, 0).count();
        }

        JdbcTemplate jdbc() {
            return bean(JdbcTemplate.class);
        }

        TestBus bus() {
            return TestBus.of(context);
        }

        /** At the database's own isolation. */
        void inTransaction(Consumer<TransactionStatus> work) {
            new TransactionTemplate(bean(Events.class).stores().manager()).executeWithoutResult(work);
        }
    }

    private final Map<String, Object> properties = new HashMap<>(Map.of(
            "spring.main.banner-mode", "off",
            "spring.datasource.hikari.minimum-idle", "1",
            "eda.namespace", "n" + UUID.randomUUID().toString().substring(0, 8),
            "eda.provider", "database",
            "eda.retry-delay", "50ms"));
    private final Deque<ConfigurableApplicationContext> started = new ArrayDeque<>();
    private String database;

    /** {@code memory}, a database's name, or a broker's, on which each application has an H2 of its own. */
    Site on(String kind) {
        switch (kind) {
            case "memory" ->
                properties.putAll(Map.of(
                        "eda.provider",
                        "memory",
                        "spring.autoconfigure.exclude",
                        DataSourceAutoConfiguration.class.getName()));
            case "h2" -> database = h2();
            case "postgresql" -> database = DatabaseServer.postgres().newDatabase();
            case "mariadb" -> database = DatabaseServer.mariadb().newDatabase();
            default -> {
                properties.putAll(BrokerServer.shared(kind).properties());
                properties.put("eda.provider", kind);
            }
        }
        return this;
    }

    private static String h2() {
        return "jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1;LOCK_TIMEOUT=10000;USER=sa";
    }

    /** Each part is a package to search, a property, a bean's class, or a bean. */
    App start(String name, Object... parts) {
        SpringApplicationBuilder builder = new SpringApplicationBuilder(Root.class)
                .registerShutdownHook(false)
                .properties(properties)
                .properties(Map.of(
                        "spring.application.name", name, "spring.datasource.url", database != null ? database : h2()));
        for (Object part : parts) {
            if (part instanceof Package found) {
                builder.initializers(context ->
                        AutoConfigurationPackages.register((GenericApplicationContext) context, found.getName()));
            } else if (part instanceof String property) {
                builder.properties(property);
            } else if (part instanceof Class<?> bean) {
                builder.sources(bean);
            } else {
                builder.initializers(context -> context.getBeanFactory()
                        .registerSingleton(part.getClass().getName(), part));
            }
        }
        started.push(builder.run());
        return new App(started.element());
    }

    static ConditionFactory soon() {
        return await().atMost(SOON)
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(20))
                .pollInSameThread();
    }

    /** Runs the work on that many threads at once, and throws what one of them throws. */
    static void together(int threads, IntConsumer work) {
        CompletableFuture.allOf(IntStream.range(0, threads)
                        .mapToObj(
                                n -> CompletableFuture.runAsync(() -> work.accept(n), task -> new Thread(task).start()))
                        .toArray(CompletableFuture<?>[]::new))
                .join();
    }

    @Override
    public void afterEach(ExtensionContext context) {
        started.forEach(ConfigurableApplicationContext::close);
    }
}
