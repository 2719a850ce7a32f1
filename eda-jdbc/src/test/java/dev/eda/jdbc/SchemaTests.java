package dev.eda.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.eda.EdaConfigurationException;
import dev.eda.EventPublisher;
import dev.eda.jdbc.dialect.Dialects;
import dev.eda.test.TestBus;
import dev.eda.test.conformance.Rig;
import dev.eda.test.conformance.Step;
import dev.eda.test.conformance.Threads;
import java.util.Map;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.jdbc.BadSqlGrammarException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

class SchemaTests {

    @RegisterExtension
    final Apps apps = new Apps();

    @ParameterizedTest
    @EnumSource
    void instancesThatStartTogetherCreateItOnce(Databases database) {
        String url = database.create();
        Threads.inParallel(6, thread -> {
            // As from a pool: the session that found no tables is the one that goes to create them.
            try (SingleConnectionDataSource session = new SingleConnectionDataSource(url, true)) {
                new Schema(new Database(session, new TableNames(null, "eda_"), Dialects::forProduct), Schema.CORE)
                        .prepare(true);
            }
        });

        assertThat(Apps.jdbc(url).queryForList("select version from eda_schema", Integer.class))
                .containsExactlyInAnyOrder(1, 2);
    }

    @ParameterizedTest
    @EnumSource
    void usesACustomSchemaAndPrefix(Databases database) {
        String schema = "Events_" + Long.toHexString(System.nanoTime());
        Rig rig = apps.rig(database).with("eda.jdbc.schema", schema).with("eda.jdbc.table-prefix", " my_eda_");
        rig.first.failsOn(step -> true);
        rig.publish("a", 1);
        rig.bus().settle();

        assertThat(Apps.count(rig.jdbc(), schema + ".my_eda_parked")).isEqualTo(1);
        assertThatThrownBy(() -> Apps.count(rig.jdbc(), "eda_log")).isInstanceOf(BadSqlGrammarException.class);
    }

    @ParameterizedTest
    @EnumSource(names = {"H2", "POSTGRESQL"})
    void isCreatedAfterFlywayHasRun(Databases database) {
        Rig rig = apps.rig(database).with("spring.flyway.enabled", true);
        rig.publish("a", 1);
        rig.bus().awaitIdle();

        assertThat(Apps.count(rig.jdbc(), "from_flyway")).isZero();
        assertThat(rig.booked("a")).containsExactly(1);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "spring.flyway.locations=classpath:dev/eda/jdbc/schema/postgresql",
                "spring.liquibase.change-log=classpath:changelog.yaml"
            })
    void canBeLeftToAMigrationTool(String location) {
        String tool = location.substring(0, location.indexOf('.', "spring.".length()));
        String url = Databases.POSTGRESQL.create();
        apps.start(url, tool + ".enabled=true", location, "eda.jdbc.initialize-schema=never")
                .getBean(EventPublisher.class)
                .publish("d", "t", Map.of());

        await().until(() -> Apps.count(Apps.jdbc(url), "eda_log") == 1);
    }

    @Test
    void needsNoRightToChangeItOnceItIsCurrent() {
        String url = Databases.POSTGRESQL.create();
        String role = "plain_" + Long.toHexString(System.nanoTime());
        JdbcTemplate admin = Apps.jdbc(url);
        admin.execute("create role " + role);
        String asRole = "spring.datasource.hikari.connection-init-sql=set role " + role;
        assertRefused(() -> apps.start(url, asRole), "couldn't create its tables", "permission denied", "V1__eda.sql");

        apps.rig(url).context().close();
        admin.execute("grant select, insert, update, delete on all tables in schema public to " + role);
        Rig rig = apps.rig(url).with("spring.datasource.hikari.connection-init-sql", "set role " + role);
        admin.execute("grant create on schema public to " + role);
        rig.context();
        admin.execute("revoke create on schema public from " + role);
        rig.publish("a", 1);
        rig.bus().awaitIdle();
        assertThat(rig.booked("a")).containsExactly(1);
        assertThat(apps.start(url, asRole).isRunning()).isTrue();
    }

    @ParameterizedTest
    @EnumSource
    void refusesTablesThatAreMissingOrNewer(Databases database) {
        String url = database.create();
        assertRefused(
                () -> apps.start(url, "eda.jdbc.initialize-schema=never"), "eda_schema is missing", "V1__eda.sql");

        apps.start(url).close();
        Apps.jdbc(url).update("insert into eda_schema values (99)");
        assertRefused(() -> apps.start(url), "version 99", "Upgrade EDA");
    }

    @ParameterizedTest
    @EnumSource
    void startsOnNewerTablesThatSayThatItCanUseThem(Databases database) {
        String url = database.create();
        apps.start(url).close();
        Apps.jdbc(url)
                .batchUpdate(
                        "alter table eda_schema add column usable_from int",
                        "insert into eda_schema values (98, " + Schema.CORE.version() + ")");
        assertThat(apps.start(url).isRunning()).isTrue();

        Apps.jdbc(url).update("insert into eda_schema values (99, 98)");
        assertRefused(() -> apps.start(url), "version 99", "Upgrade EDA");
    }

    @Test
    void refusesAnotherPartitionCount() {
        String url = Databases.H2.create();
        ConfigurableApplicationContext first = apps.start(url, "eda.destinations.orders.partitions=4");
        first.getBean(EventPublisher.class).publish("used", "t", Map.of());
        TestBus.of(first).awaitIdle();

        assertRefused(
                () -> apps.start(url, "eda.destinations.orders.partitions=8"),
                "eda.destinations.orders.partitions is 8",
                "created with 4");
        assertRefused(() -> apps.start(url, "eda.destinations.used.partitions=8"), "created with 16");
    }

    @ParameterizedTest
    @EnumSource
    void readsEveryPartitionOfADestinationThatGetsMoreThanTheDefault(Databases database) {
        String url = database.create();
        Rig rig = apps.rig(url);
        rig.context();
        EventPublisher other =
                apps.start(url, "eda.destinations.steps.partitions=40").getBean(EventPublisher.class);
        other.publishAll(
                IntStream.range(0, 400).mapToObj(n -> new Step("k" + n, n)).toList());

        await().until(() -> rig.first.handled().size() == 400);
        assertThat(rig.jdbc().queryForObject("select count(distinct part) from eda_log", Integer.class))
                .isEqualTo(40);
    }

    @Test
    void refusesAnUnsupportedDatabaseAndBadNames() {
        assertRefused(() -> apps.start("jdbc:hsqldb:mem:unsupported"), "HSQL Database Engine");
        assertRefused(
                () -> apps.start(Databases.H2.create(), "eda.jdbc.table-prefix=x; drop"), "eda.jdbc.table-prefix");
        assertRefused(
                () -> apps.start(Databases.H2.create(), "spring.application.name="),
                "spring.application.name or eda.group");
    }

    static void assertRefused(ThrowableAssert.ThrowingCallable start, String... parts) {
        assertThat(NestedExceptionUtils.getMostSpecificCause(catchThrowable(start)))
                .isInstanceOf(EdaConfigurationException.class)
                .hasMessageContainingAll(parts);
    }
}
