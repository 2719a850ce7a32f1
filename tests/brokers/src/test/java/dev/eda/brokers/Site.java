package dev.eda.brokers;

import static org.awaitility.Awaitility.await;

import dev.eda.DeadLetterEntry;
import dev.eda.DeadLetterFilter;
import dev.eda.DeadLetters;
import dev.eda.DeliveryContext;
import dev.eda.EdaListener;
import dev.eda.EventEnvelope;
import dev.eda.EventPublisher;
import dev.eda.test.TestBus;
import dev.eda.test.conformance.Probe;
import dev.eda.test.conformance.Step;
import dev.eda.testbed.BrokerServer;
import dev.eda.testbed.DatabaseServer;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.springframework.boot.Banner;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;

/** One test's namespace on a broker, and the applications that it starts there. They are closed after the test. */
final class Site implements AfterEachCallback {

    @EnableAutoConfiguration
    static class Base {}

    /** An instance of an application, and what its listeners have heard. */
    static final class App implements AutoCloseable {

        final Probe probe = new Probe();
        final Queue<EventEnvelope> heard = new ConcurrentLinkedQueue<>();
        private ConfigurableApplicationContext context;

        <T> T bean(Class<T> type) {
            return context.getBean(type);
        }

        EventPublisher events() {
            return bean(EventPublisher.class);
        }

        void publish(String key, int... numbers) {
            Arrays.stream(numbers).forEach(n -> events().publish(new Step(key, n)));
        }

        void awaitIdle() {
            TestBus.of(context).awaitIdle(WAIT_TIMEOUT);
        }

        List<DeadLetterEntry> dead() {
            return bean(DeadLetters.class).find(DeadLetterFilter.all());
        }

        Health health() {
            return context.getBean("edaHealthIndicator", HealthIndicator.class).health();
        }

        int outboxRows() {
            return bean(JdbcTemplate.class).queryForObject("select count(*) from eda_outbox", Integer.class);
        }

        @Override
        public void close() {
            context.close();
        }
    }

    /** Hears steps, on whichever destination. */
    record Steps(App app) {
        @EdaListener(id = "steps")
        void on(Step step, EventEnvelope event, DeliveryContext context) throws Exception {
            app.probe.handle(event, context);
        }
    }

    record Everything(App app) {
        @EdaListener(value = "*", id = "everything")
        void on(EventEnvelope event) {
            app.heard.add(event);
        }
    }

    record Legacy(App app) {
        @EdaListener(value = "*", destinations = "legacy", id = "legacy")
        void on(EventEnvelope event) {
            app.heard.add(event);
        }
    }

    record Broadcast(App app) {
        @EdaListener(value = "*", broadcast = true)
        void on(EventEnvelope event) {
            app.heard.add(event);
        }
    }

    record Latest(App app) {
        @EdaListener(value = "*", group = "late", start = EdaListener.Start.LATEST)
        void on(EventEnvelope event) {
            app.heard.add(event);
        }
    }

    static final Duration WAIT_TIMEOUT = Duration.ofSeconds(60);

    final String namespace = newNamespace();
    private final Deque<AutoCloseable> started = new ConcurrentLinkedDeque<>();
    private String database;

    static String h2() {
        return "jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1;LOCK_TIMEOUT=10000;USER=sa";
    }

    static Map<String, String> properties(BrokerServer server) {
        Map<String, String> all = new HashMap<>(server.properties());
        all.put("eda.provider", server.provider());
        all.put("eda.namespace", newNamespace());
        return all;
    }

    private static String newNamespace() {
        return "t" + UUID.randomUUID().toString().substring(0, 8);
    }

    static ConditionFactory soon() {
        return await().atMost(WAIT_TIMEOUT).pollDelay(Duration.ZERO).pollInterval(Duration.ofMillis(20));
    }

    static List<Object> numbers(Collection<EventEnvelope> events) {
        return events.stream().map(event -> event.payload().get("n")).toList();
    }

    /** The property that gives an application this site's database. Without it there is no {@code DataSource}. */
    String withDatabase() {
        database = database != null ? database : DatabaseServer.postgres().newDatabase();
        return "spring.datasource.url=" + database;
    }

    App start(BrokerServer server, List<Class<?>> listeners, String... more) {
        Map<String, Object> all = new HashMap<>(properties(server));
        all.putAll(Map.of("eda.namespace", namespace, "spring.application.name", "app", "eda.retries", "0"));
        Arrays.stream(more).map(property -> property.split("=", 2)).forEach(pair -> all.put(pair[0], pair[1]));
        if (!all.containsKey("spring.datasource.url")) {
            all.put("spring.autoconfigure.exclude", DataSourceAutoConfiguration.class.getName());
        }
        App app = new App();
        app.context = new SpringApplicationBuilder(Base.class)
                .sources(listeners.toArray(Class<?>[]::new))
                .bannerMode(Banner.Mode.OFF)
                .registerShutdownHook(false)
                .properties(all)
                .initializers(context -> context.getBeanFactory().registerSingleton("app", app))
                .run();
        return keep(app);
    }

    <T extends AutoCloseable> T keep(T resource) {
        started.push(resource);
        return resource;
    }

    @Override
    public void afterEach(ExtensionContext context) throws Exception {
        while (!started.isEmpty()) {
            started.pop().close();
        }
    }
}
