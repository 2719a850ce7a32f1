package dev.eda.billing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.eda.EdaListener;
import dev.eda.EventPublisher;
import dev.eda.EventScheduler;
import dev.eda.TenantContext;
import dev.eda.jpa.EnablePersistentDomainEvents;
import dev.eda.jpa.EventPublicationRegistry;
import dev.eda.test.TestBus;
import dev.eda.testbed.DatabaseServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import javax.sql.DataSource;
import org.hibernate.cfg.MultiTenancySettings;
import org.hibernate.context.spi.CurrentTenantIdentifierResolver;
import org.hibernate.engine.jdbc.connections.spi.MultiTenantConnectionProvider;
import org.hibernate.service.UnknownUnwrapTypeException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.hibernate.autoconfigure.HibernatePropertiesCustomizer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.event.TransactionalEventListener;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.util.Assert;

/** Hibernate's two kinds of tenancy within one database. */
class HibernateTenantTests {

    private static final ThreadLocal<String> TENANT = new ThreadLocal<>();
    private static final List<String> TENANTS = List.of("acme", "zenith");

    @SpringBootConfiguration
    @EnableAutoConfiguration
    @EnablePersistentDomainEvents
    static class Billing {

        @Bean
        TenantContext tenants() {
            return new TenantContext() {
                @Override
                public String current() {
                    return TENANT.get();
                }

                @Override
                public AutoCloseable enter(String tenant) {
                    TENANT.set(tenant);
                    return TENANT::remove;
                }
            };
        }

        @Bean
        HibernatePropertiesCustomizer tenancy(DataSource dataSource, @Value("${schemas}") boolean schemas) {
            return properties -> {
                properties.put(MultiTenancySettings.MULTI_TENANT_IDENTIFIER_RESOLVER, new Resolver());
                if (schemas) {
                    properties.put(MultiTenancySettings.MULTI_TENANT_CONNECTION_PROVIDER, new Schemas(dataSource));
                }
            };
        }
    }

    static class Resolver implements CurrentTenantIdentifierResolver<String> {

        @Override
        public String resolveCurrentTenantIdentifier() {
            return Objects.requireNonNullElse(TENANT.get(), "public");
        }

        @Override
        public boolean validateExistingCurrentSessions() {
            return true;
        }
    }

    record Schemas(DataSource dataSource) implements MultiTenantConnectionProvider<String> {

        @Override
        public Connection getAnyConnection() throws SQLException {
            return dataSource.getConnection();
        }

        @Override
        public void releaseAnyConnection(Connection connection) throws SQLException {
            connection.close();
        }

        @Override
        public Connection getConnection(String tenant) throws SQLException {
            Connection connection = getAnyConnection();
            connection.setSchema(tenant);
            return connection;
        }

        @Override
        public void releaseConnection(String tenant, Connection connection) throws SQLException {
            try (connection) {
                connection.setSchema("public");
            }
        }

        @Override
        public boolean supportsAggressiveRelease() {
            return false;
        }

        @Override
        public boolean isUnwrappableAs(Class<?> type) {
            return false;
        }

        @Override
        public <T> T unwrap(Class<T> type) {
            throw new UnknownUnwrapTypeException(type);
        }
    }

    static class Dunning {

        private final Invoices invoices;
        private final EventScheduler scheduler;
        private final Set<String> failedOnce = ConcurrentHashMap.newKeySet();

        Dunning(Invoices invoices, EventScheduler scheduler) {
            this.invoices = invoices;
            this.scheduler = scheduler;
        }

        @Transactional
        @EdaListener
        void issued(Invoice.Issued event) {
            invoices.findByNumber(event.number()).notes += "issued ";

            scheduler.schedule(
                    "due-" + event.number(), Instant.now().plus(Duration.ofDays(14)), new Invoice.Due(event.number()));
            Assert.state(!failedOnce.add(TENANT.get()), "The first attempt of each tenant fails");
        }

        @Transactional
        @EdaListener
        void due(Invoice.Due event) {
            invoices.findByNumber(event.number()).notes += "due ";
        }
    }

    record Posted(String number) {}

    static class Post {

        private final Invoices invoices;
        private volatile boolean open;

        Post(Invoices invoices) {
            this.invoices = invoices;
        }

        void open() {
            open = true;
        }

        @TransactionalEventListener
        @Transactional(propagation = Propagation.REQUIRES_NEW)
        void send(Posted event) {
            Assert.state(open, "closed");
            invoices.findByNumber(event.number()).notes += "posted";
        }
    }

    private static void in(String tenant, Runnable work) {
        TENANT.set(tenant);
        try {
            work.run();
        } finally {
            TENANT.remove();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void entityEventsRetriesTimersAndDurableListenersStayInTheirTenant(boolean schemas) {
        String url = DatabaseServer.postgres().newDatabase();
        JdbcTemplate jdbc = new JdbcTemplate(new DriverManagerDataSource(url));
        for (String schema : schemas ? TENANTS : List.of("public")) {
            jdbc.execute("create schema if not exists " + schema);
            jdbc.execute(
                    "create table " + schema + ".invoice (id text primary key, tenant text, number text, notes text)");
        }
        try (ConfigurableApplicationContext context = new SpringApplicationBuilder(
                        Billing.class, Dunning.class, Post.class)
                .registerShutdownHook(false)
                .properties(
                        "spring.application.name=billing",
                        "spring.datasource.url=" + url,
                        "schemas=" + schemas,
                        "eda.retries=1")
                .run()) {
            TransactionTemplate transactions = context.getBean(TransactionTemplate.class);
            Invoices invoices = context.getBean(Invoices.class);
            EventPublicationRegistry registry = context.getBean(EventPublicationRegistry.class);
            TestBus bus = TestBus.of(context);
            TENANTS.forEach(tenant -> in(tenant, () -> {
                transactions.executeWithoutResult(transaction -> {
                    invoices.save(new Invoice("42"));
                    context.publishEvent(new Posted("42"));
                });
                transactions.executeWithoutResult(transaction -> {
                    context.getBean(EventPublisher.class).publish(new Invoice.Due("42"));
                    transaction.setRollbackOnly();
                });
            }));
            bus.advance(Duration.ofHours(1));
            in(
                    "zenith",
                    () -> transactions.executeWithoutResult(transaction -> assertThat(
                                    context.getBean(EventScheduler.class).cancel("due-42"))
                            .isTrue()));
            bus.advance(Duration.ofDays(15));

            assertThat(registry.findIncomplete()).hasSize(2);
            context.getBean(Post.class).open();
            in("zenith", () -> assertThat(registry.resubmitAll()).isOne());
            bus.settle();

            in("acme", () -> assertThat(invoices.findByNumber("42").notes).isEqualTo("issued due "));
            in("zenith", () -> assertThat(invoices.findByNumber("42").notes).isEqualTo("issued posted"));
            assertThat(jdbc.queryForList(
                            "select tenant from " + (schemas ? "acme" : "public") + ".invoice order by 1",
                            String.class))
                    .isEqualTo(schemas ? List.of("acme") : TENANTS);
            assertThat(registry.findIncomplete())
                    .extracting(publication -> publication.envelope().tenant())
                    .containsExactly("acme");
        }
    }
}
