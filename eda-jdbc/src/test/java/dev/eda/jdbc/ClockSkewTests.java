package dev.eda.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.awaitility.Awaitility.await;

import dev.eda.EventEnvelope;
import dev.eda.EventPublisher;
import dev.eda.test.conformance.Rig;
import dev.eda.workers.EngineClock;
import dev.eda.workers.Platform;
import dev.eda.workers.Workers;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;

class ClockSkewTests {

    @RegisterExtension
    final Apps apps = new Apps();

    private final AtomicLong skewMillis = new AtomicLong();

    @ParameterizedTest
    @CsvSource({"POSTGRESQL, 10, ahead of", "MARIADB, 10, ahead of", "H2, -10, behind"})
    void theDatabasesClockDecides(Databases database, int days, String direction) {
        String url = database.create();
        try (Rig sound = new Rig(Databases.properties(url)).with("spring.application.name", "app")) {
            sound.publish("a", 1, 2, 3);
            sound.events().publish(delayed(Duration.ofDays(1)));
            sound.bus().awaitIdle();
        }
        skewMillis.set(Duration.ofDays(days).toMillis());

        ConfigurableApplicationContext skewed = apps.startSharing(url, skewedClock(), List.of());
        skewed.getBean(EventPublisher.class).publish(delayed(Duration.ofSeconds(1)));

        JdbcTemplate jdbc = Apps.jdbc(url);
        await().until(() -> Apps.count(jdbc, "eda_log where destination = 'later'") > 0);
        assertThat(Apps.count(jdbc, "eda_delayed")).isOne();
        assertThat(Apps.count(jdbc, "eda_receipt")).isEqualTo(3);
        assertThat(jdbc.queryForList("select arrived_at from eda_log", Long.class))
                .hasSize(4)
                .allSatisfy(time -> assertThat(time).isCloseTo(System.currentTimeMillis(), within(300_000L)));
        assertThat(skewed.getBean(Workers.class).problems()).singleElement().satisfies(problem -> {
            assertThat(problem.failing()).isFalse();
            assertThat(problem.text()).contains(" s " + direction + " the database's");
        });
    }

    @Test
    void aJumpOfTheSystemsClockIsIgnoredAtOnceAndATestsAdvanceIsNot() {
        EngineClock clock = skewedClock();
        Workers workers = new Workers(clock);
        clock.follow(Instant.now());
        assertThat(workers.problems()).isEmpty();

        skewMillis.set(Duration.ofDays(10).toMillis());
        clock.advance(Duration.ofHours(1));

        assertThat(clock.now()).isCloseTo(Instant.now().plusSeconds(3_600), within(1, ChronoUnit.MINUTES));
        assertThat(workers.systemTime()).isCloseTo(Instant.now(), within(1, ChronoUnit.MINUTES));
        assertThat(workers.problems()).hasSize(1);
    }

    @Test
    void aJumpOfTheDatabasesClockGivesOtherInstancesTimeForAHeartbeat() throws SQLException {
        String url = Databases.POSTGRESQL.create();
        JdbcTemplate jdbc = Apps.jdbc(url);
        jdbc.execute("create table jump as select interval '0' as length");
        jdbc.execute("create function public.clock_timestamp() returns timestamptz language sql"
                + " as 'select pg_catalog.clock_timestamp() + length from public.jump'");
        apps.start(url + "&currentSchema=public,pg_catalog");
        // Once this row is gone, the instance has been up for long enough to judge others.
        jdbc.update("insert into eda_instance (id, expires_at) values (6, 0)");
        await().atMost(Duration.ofSeconds(30)).until(() -> Apps.count(jdbc, "eda_instance where id = 6") == 0);
        Connection ofOther = apps.keep(DriverManager.getConnection(url));
        ofOther.setAutoCommit(false);
        ofOther.createStatement().execute("select pg_advisory_xact_lock_shared(7, 1)");
        jdbc.update("insert into eda_instance (id, expires_at) values (7, ?)", System.currentTimeMillis() + 10_000);

        jdbc.update("update jump set length = interval '1 hour'");

        await().during(Duration.ofSeconds(6)).atMost(Duration.ofSeconds(30)).until(() -> ofOther.isValid(5));
        await().atMost(Duration.ofSeconds(30)).until(() -> !ofOther.isValid(5));
    }

    private static EventEnvelope delayed(Duration by) {
        return EventEnvelope.builder("later", "reminder")
                .payload(Map.of())
                .deliverAt(Instant.now().plus(by))
                .build();
    }

    private EngineClock skewedClock() {
        return new EngineClock((Platform) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Platform.class},
                (proxy, method, arguments) -> method.getName().equals("currentTimeMillis")
                        ? (Object) (System.currentTimeMillis() + skewMillis.get())
                        : method.invoke(Platform.SYSTEM, arguments)));
    }
}
