package dev.eda.state;

import static org.awaitility.Awaitility.await;

import dev.eda.EventPublisher;
import dev.eda.engine.Engine;
import dev.eda.testbed.BrokerServer;
import dev.eda.testbed.DatabaseServer;
import dev.eda.workers.EngineClock;
import dev.eda.workers.Problem;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;

/** A database and perhaps a broker, on which a test starts applications. They are closed after the test. */
final class Site implements AfterEachCallback {

    static final Duration SOON = Duration.ofSeconds(30);

    @EnableAutoConfiguration
    static class Base {}

    record App(ConfigurableApplicationContext context) {

        <T> T bean(Class<T> type) {
            return context.getBean(type);
        }

        @SuppressWarnings("unchecked") // The test has defined it.
        <T> StateView<T> view() {
            return context.getBean(StateView.class);
        }

        /** Caught up. */
        <T> Map<String, T> entities() {
            StateView<T> view = view();
            view.awaitCaughtUp(SOON);
            return view.stream().collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
        }

        App publish(Object... events) {
            bean(EventPublisher.class).publishAll(List.of(events));
            return this;
        }

        JdbcTemplate jdbc() {
            return bean(JdbcTemplate.class);
        }

        List<String> problems() {
            return bean(Engine.class).problems().stream()
                    .filter(Problem::failing)
                    .map(Problem::text)
                    .toList();
        }

        /** Has housekeeping run, that much later. */
        void advance(Duration by) {
            bean(EngineClock.class).advance(by);
        }

        void close() {
            context.close();
        }
    }

    final String namespace = "n" + UUID.randomUUID().toString().substring(0, 8);
    final Map<String, Object> properties = new HashMap<>(Map.of(
            "spring.application.name", "shop",
            "spring.main.banner-mode", "off",
            "spring.datasource.hikari.minimum-idle", "1",
            "eda.namespace", namespace,
            "eda.provider", "database",
            "eda.destinations.products.retention", "forever",
            "eda.destinations.visits.retention", "forever"));
    private final Deque<ConfigurableApplicationContext> started = new ArrayDeque<>();

    /** A database's name, or a broker's, which then has H2 beside it. */
    Site on(String kind) {
        properties.put(
                "spring.datasource.url",
                switch (kind) {
                    case "postgresql" -> DatabaseServer.postgres().newDatabase();
                    case "mariadb" -> DatabaseServer.mariadb().newDatabase();
                    default -> "jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1;LOCK_TIMEOUT=10000;USER=sa";
                });
        if (kind.equals("kafka") || kind.equals("redis")) {
            properties.putAll(BrokerServer.shared(kind).properties());
            properties.put("eda.provider", kind);
        }
        return this;
    }

    Site with(String name, Object value) {
        properties.put(name, value);
        return this;
    }

    App publisher(String... more) {
        return start(context -> {}, more);
    }

    App withView(Function<StateViews, StateViews.Builder<?>> view, String... more) {
        return start(context -> define(context, view), more);
    }

    static void define(GenericApplicationContext context, Function<StateViews, StateViews.Builder<?>> view) {
        context.registerBean(
                "view",
                StateView.class,
                () -> view.apply(context.getBean(StateViews.class)).build());
    }

    App start(Consumer<GenericApplicationContext> beans, String... more) {
        ConfigurableApplicationContext context = new SpringApplicationBuilder(Base.class)
                .registerShutdownHook(false)
                .properties(properties)
                .initializers(starting -> beans.accept((GenericApplicationContext) starting))
                .run(Stream.of(more).map(property -> "--" + property).toArray(String[]::new));
        started.push(context);
        return new App(context);
    }

    static ConditionFactory soon() {
        return await().atMost(SOON)
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(50))
                .pollInSameThread();
    }

    @Override
    public void afterEach(ExtensionContext context) {
        started.forEach(ConfigurableApplicationContext::close);
    }
}
