package dev.eda.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.eda.EventEnvelope;
import dev.eda.EventPublishException;
import dev.eda.EventPublisher;
import dev.eda.jdbc.dialect.Dialects;
import dev.eda.test.TestBus;
import dev.eda.testbed.DatabaseServer;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** A DataSource that leads a thread to other tables than those that the relay reads. */
class RoutingTests {

    /** The URL of the thread's tenant. */
    private static final ThreadLocal<String> tenant = new InheritableThreadLocal<>();

    @RegisterExtension
    final Apps apps = new Apps();

    private ConfigurableApplicationContext context;

    static class Routing extends AbstractRoutingDataSource {

        private final String usual;
        private final String replica;

        Routing(@Value("${spring.datasource.url}") String usual, @Value("${replica:}") String replica) {
            this.usual = usual;
            this.replica = replica;
            setTargetDataSources(Map.of());
        }

        @Override
        protected String determineCurrentLookupKey() {
            if (!replica.isEmpty() && TransactionSynchronizationManager.isCurrentTransactionReadOnly()) {
                return replica;
            }
            return tenant.get() == null ? usual : tenant.get();
        }

        @Override
        protected DataSource determineTargetDataSource() {
            return new DriverManagerDataSource(determineCurrentLookupKey());
        }
    }

    @AfterEach
    void leave() {
        tenant.remove();
    }

    @ParameterizedTest
    @EnumSource
    void refusesATenantsDatabase(Databases database) {
        String other = withTables(database.create());
        start(database.create());

        assertRefusedIn(other);
    }

    @Test
    void refusesACloneOfTheRelayedDatabase() {
        String url = withTables(Databases.POSTGRESQL.create());
        String other = Databases.POSTGRESQL.create();
        JdbcTemplate admin = Apps.jdbc(Databases.POSTGRESQL.create());
        admin.execute("drop database " + nameOf(other));
        admin.execute("create database " + nameOf(other) + " template " + nameOf(url));
        start(url);

        assertRefusedIn(other);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void refusesADatabaseOfTheSameNameOnAnotherServer(boolean postgres) {
        String url = (postgres ? Databases.POSTGRESQL : Databases.MARIADB).create();
        String elsewhere = apps.keep(postgres ? DatabaseServer.privatePostgres() : DatabaseServer.privateMariadb())
                .newDatabase();
        Apps.jdbc(elsewhere).execute("create database " + nameOf(url));
        String other = withTables(elsewhere.replace(nameOf(elsewhere), nameOf(url)));
        start(url);

        assertRefusedIn(other);
    }

    /** The connection is the usual one, as when Hibernate's multi-tenancy switches its schema. */
    @ParameterizedTest
    @CsvSource({
        "POSTGRESQL, &currentSchema=acme, set search_path = acme",
        "H2, ;SCHEMA=acme, set schema acme",
    })
    void refusesATenantsSchema(Databases database, String setting, String switchSchema) {
        String url = database.create();
        Apps.jdbc(url).execute("create schema acme");
        String other = withTables(url + setting);
        start(url);

        assertRefusedAfter(switchSchema, other);
        assertRefusedIn(other);
    }

    @ParameterizedTest
    @ValueSource(strings = {"jdbc:mariadb:", "jdbc:mysql:"})
    void refusesADatabaseThatTheConnectionHasSwitchedTo(String driver) {
        String other = withTables(Databases.MARIADB.create());
        start(Databases.MARIADB.create().replace("jdbc:mariadb:", driver)
                + "&rewriteBatchedStatements=true&jdbcCompliantTruncation=false&sessionVariables=sql_mode=''");

        assertRefusedAfter("use " + nameOf(other), other);
    }

    @ParameterizedTest
    @EnumSource
    void refusesATenantsDatabaseThatHasNoOutbox(Databases database) {
        start(database.create());
        tenant.set(database.create());

        assertRefused(() -> transactions().executeWithoutResult(transaction -> publish()));
    }

    @ParameterizedTest
    @CsvSource({"POSTGRESQL, &ApplicationName=acme", "MARIADB, &connectTimeout=9000", "H2, ;TRACE_LEVEL_FILE=0"})
    void acceptsAnotherWayToTheRelayedDatabase(Databases database, String setting) {
        String url = database.create();
        start(url);
        tenant.set(url + setting);

        publish();
        transactions().executeWithoutResult(transaction -> publish());

        assertRelayed(url, 2);
    }

    @ParameterizedTest
    @CsvSource({"POSTGRESQL, set search_path = acme", "H2, set schema acme", "MARIADB, use information_schema"})
    void acceptsATenantsSchemaWhereTheTablesHaveTheirOwn(Databases database, String switchSchema) {
        String url = database.create();
        String schema = database == Databases.MARIADB ? nameOf(url) : "public";
        if (database != Databases.MARIADB) {
            Apps.jdbc(url).execute("create schema acme");
        }
        start(url, "eda.jdbc.schema=" + schema);

        transactions().executeWithoutResult(transaction -> {
            jdbc().execute(switchSchema);
            publish();
        });

        assertRelayed(url, 1);
    }

    @Test
    void reachesThePrimaryAfterAReadOnlyTransaction() {
        String url = Databases.H2.create();
        start(url, "replica=" + withTables(Databases.H2.create()));
        TransactionTemplate readOnly = transactions();
        readOnly.setReadOnly(true);

        readOnly.executeWithoutResult(transaction -> afterCommit(this::publish));
        readOnly.setPropagationBehavior(TransactionTemplate.PROPAGATION_SUPPORTS);
        readOnly.executeWithoutResult(scope -> publish());

        assertRelayed(url, 2);
    }

    private void assertRefusedIn(String other) {
        Apps.jdbc(other).execute("create table orders (id integer)");
        tenant.set(other);
        ways().forEach(publish -> {
            assertRefused(publish);
            assertRefused(() -> transactions().executeWithoutResult(transaction -> {
                jdbc().update("insert into orders values (1)");
                publish.run();
            }));
            assertRefused(() -> transactions().executeWithoutResult(transaction -> afterCommit(publish)));
        });
        assertEmpty(other, "orders", "eda_outbox", "eda_delayed");

        tenant.remove();
        publish();
        assertRelayed(context.getEnvironment().getProperty("spring.datasource.url"), 1);
    }

    private void assertRefusedAfter(String statement, String other) {
        ways().forEach(publish -> assertRefused(() -> transactions().executeWithoutResult(transaction -> {
            jdbc().execute(statement);
            publish.run();
        })));
        assertEmpty(other, "eda_outbox", "eda_delayed");
    }

    private Stream<Runnable> ways() {
        EventPublisher events = context.getBean(EventPublisher.class);
        return Stream.of(
                this::publish,
                () -> events.publishAll(List.of(event().build(), event().build())),
                () -> events.publish(
                        event().deliverAt(Instant.now().plusSeconds(3600)).build()));
    }

    private static void assertRefused(Runnable publish) {
        assertThatThrownBy(publish::run)
                .isInstanceOf(EventPublishException.class)
                .hasMessageContaining("Nothing would relay");
    }

    private static void assertEmpty(String url, String... tables) {
        assertThat(tables).allMatch(table -> Apps.count(Apps.jdbc(url), table) == 0);
    }

    private void assertRelayed(String url, int count) {
        tenant.remove();
        TestBus.of(context).awaitIdle();
        assertThat(Apps.count(Apps.jdbc(url), "eda_log")).isEqualTo(count);
    }

    private static void afterCommit(Runnable action) {
        TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
            @Override
            public void afterCommit() {
                action.run();
            }
        });
    }

    private void publish() {
        context.getBean(EventPublisher.class).publish(event().build());
    }

    private static EventEnvelope.Builder event() {
        return EventEnvelope.builder("orders", "order.placed");
    }

    private void start(String url, String... properties) {
        context = apps.start(url, new ConcurrentLinkedQueue<>(), List.of(Routing.class), properties);
    }

    private TransactionTemplate transactions() {
        return new TransactionTemplate(context.getBean(PlatformTransactionManager.class));
    }

    private JdbcTemplate jdbc() {
        return context.getBean(JdbcTemplate.class);
    }

    private static String withTables(String url) {
        new Schema(
                        new Database(
                                new DriverManagerDataSource(url), new TableNames(null, "eda_"), Dialects::forProduct),
                        Schema.CORE)
                .prepare(true);
        return url;
    }

    private static String nameOf(String url) {
        return url.replaceFirst(".*/(\\w+)\\?.*", "$1");
    }
}
