package dev.eda.test.conformance;

import dev.eda.DeadLetterEntry;
import dev.eda.DeadLetterFilter;
import dev.eda.DeadLettered;
import dev.eda.DeadLetters;
import dev.eda.DeliveryContext;
import dev.eda.EdaListener;
import dev.eda.EventEnvelope;
import dev.eda.EventPublisher;
import dev.eda.TenantContext;
import dev.eda.test.TestBus;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionTemplate;

/** A small application with four listeners, whose behaviour a test sets. */
public final class Rig implements AutoCloseable {

    /** A plain listener. */
    public final Probe first = new Probe();

    /** Another bean, which runs after the first. */
    public final Probe second = new Probe();

    /** A transactional listener, which first inserts its step into the table {@code ledger}. */
    public final Probe ledger = new Probe();

    /** A batch listener on the type {@code bulk}. It runs the probe for each event, and stops at a failure. */
    public final Probe bulk = new Probe();

    /** What the listener for {@link DeadLettered} has heard. It exists only with the property {@code rig.notices}. */
    public final Queue<EventEnvelope> notices = new ConcurrentLinkedQueue<>();

    public final Queue<Integer> batchSizes = new ConcurrentLinkedQueue<>();

    /** It is a bean only with the property {@code rig.tenants}. */
    final ThreadTenants tenants = new ThreadTenants();

    private final Map<String, Object> properties =
            new HashMap<>(Map.of("spring.application.name", "conformance", "eda.retries", "0"));
    private volatile @Nullable ConfigurableApplicationContext context;

    public Rig(Map<String, String> properties) {
        this.properties.putAll(properties);
    }

    /** Sets a property for the next start. */
    public Rig with(String key, Object value) {
        properties.put(key, value);
        return this;
    }

    public ConfigurableApplicationContext context() {
        if (context == null) {
            context = new SpringApplicationBuilder(Application.class)
                    .web(WebApplicationType.NONE)
                    .bannerMode(Banner.Mode.OFF)
                    .registerShutdownHook(false)
                    .initializers(starting -> starting.getBeanFactory().registerSingleton("rig", this))
                    .run(properties.entrySet().stream()
                            .map(property -> "--" + property)
                            .toArray(String[]::new));
        }
        return context;
    }

    public void restart() {
        close();
        context();
    }

    public EventPublisher events() {
        return context().getBean(EventPublisher.class);
    }

    public DeadLetters deadLetters() {
        return context().getBean(DeadLetters.class);
    }

    public List<DeadLetterEntry> dead() {
        return deadLetters().find(DeadLetterFilter.all());
    }

    public TestBus bus() {
        return TestBus.of(context());
    }

    public JdbcTemplate jdbc() {
        return context().getBean(JdbcTemplate.class);
    }

    public TransactionTemplate transactions() {
        return new TransactionTemplate(context().getBean(PlatformTransactionManager.class));
    }

    public void inTransaction(Consumer<TransactionStatus> work) {
        transactions().executeWithoutResult(work);
    }

    /** Publishes these steps of a key, one by one. */
    public void publish(String key, int... numbers) {
        for (int n : numbers) {
            events().publish(new Step(key, n));
        }
    }

    /** The committed rows of a key in {@code ledger}. */
    public List<Integer> booked(String key) {
        return jdbc().query("select n from ledger where step_key = ? order by n", (row, number) -> row.getInt(1), key);
    }

    @Override
    public void close() {
        if (context != null) {
            context.close();
            context = null;
        }
    }

    // Not a @Configuration, so that no component scan finds it.
    @EnableAutoConfiguration
    static class Application {

        @Bean
        First first(Rig rig) {
            return new First(rig.first);
        }

        @Bean
        Second second(Rig rig) {
            return new Second(rig.second);
        }

        @Bean
        Ledger ledger(Rig rig, JdbcTemplate jdbc) {
            jdbc.execute("create table if not exists ledger (step_key varchar(100), n integer)");
            return new Ledger(rig.ledger, jdbc);
        }

        @Bean
        Bulk bulk(Rig rig) {
            return new Bulk(rig);
        }

        @Bean
        @ConditionalOnProperty("rig.tenants")
        TenantContext tenants(Rig rig) {
            return rig.tenants;
        }

        @Bean
        @ConditionalOnProperty("rig.notices")
        Notices notices(Rig rig) {
            return new Notices(rig);
        }
    }

    record First(Probe probe) {

        @EdaListener(
                value = {"step", "st*"},
                id = "first",
                order = 1)
        void on(EventEnvelope envelope, DeliveryContext context) throws Exception {
            probe.handle(envelope, context);
        }

        @EdaListener(value = "other", id = "first.other")
        void onOther(EventEnvelope envelope, DeliveryContext context) throws Exception {
            probe.handle(envelope, context);
        }
    }

    record Second(Probe probe) {

        @EdaListener(
                value = {"step", "other"},
                id = "second",
                order = 2)
        void on(EventEnvelope envelope, DeliveryContext context) throws Exception {
            probe.handle(envelope, context);
        }
    }

    static class Ledger {

        private final Probe probe;
        private final JdbcTemplate jdbc;

        Ledger(Probe probe, JdbcTemplate jdbc) {
            this.probe = probe;
            this.jdbc = jdbc;
        }

        @Transactional
        @EdaListener(id = "ledger")
        void on(Step step, EventEnvelope envelope, DeliveryContext context) throws Exception {
            jdbc.update("insert into ledger (step_key, n) values (?, ?)", step.key(), step.n());
            probe.handle(envelope, context);
        }
    }

    record Bulk(Rig rig) {

        @EdaListener(value = "bulk", id = "bulk")
        void on(List<EventEnvelope> envelopes, DeliveryContext context) throws Exception {
            rig.batchSizes.add(envelopes.size());
            for (EventEnvelope envelope : envelopes) {
                rig.bulk.handle(envelope, context);
            }
        }
    }

    record Notices(Rig rig) {
        @EdaListener(id = "notices")
        void on(DeadLettered notice, EventEnvelope envelope) {
            rig.notices.add(envelope);
        }
    }
}
