package dev.eda.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.eda.EventPublishException;
import dev.eda.test.conformance.Rig;
import dev.eda.test.conformance.Step;
import dev.eda.test.conformance.Threads;
import dev.eda.testbed.DatabaseServer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

@ExtendWith(OutputCaptureExtension.class)
class OutageTests {

    @RegisterExtension
    final Apps apps = new Apps();

    @ParameterizedTest
    @EnumSource
    void pausesAListenerThatKeepsFailingAndResumesItAfterAProbe(Databases database) {
        Rig rig = apps.rig(database)
                .with("eda.retries", 2)
                .with("eda.concurrency", 1)
                .with("eda.circuit-breaker.failures", 5)
                .with("eda.circuit-breaker.probe-interval", "10m")
                .with("eda.retry-delay", "1m");
        rig.first.failsOn(step -> true);
        for (int n = 1; n <= 2; n++) {
            for (int key = 0; key < 30; key++) {
                rig.publish("k" + key, n);
            }
        }
        // Long enough for every retry to be used up.
        rig.bus().advance(Duration.ofMinutes(35));
        assertThat(rig.first.attempts())
                .as("five failures, and tries that slow down")
                .hasSizeBetween(5 + 3, 5 + 40);
        assertThat(Apps.count(rig.jdbc(), "eda_parked where attempts > 0")).isEqualTo(5);
        assertThat(rig.second.handled()).hasSize(60);
        assertThat(rig.dead()).isEmpty();

        rig.first.recovers();
        rig.bus().advance(Duration.ofMinutes(10));
        rig.bus().awaitIdle();
        IntStream.range(0, 30)
                .forEach(key -> assertThat(rig.first.handled("k" + key)).containsExactly(1, 2));
    }

    @Test
    void aFewBadEventsDoNotPauseTheirListener() {
        Rig rig = apps.rig(Databases.H2).with("eda.retries", 20).with("eda.circuit-breaker.failures", 5);
        rig.first.failsOn(step -> true);
        IntStream.range(0, 4).forEach(key -> rig.publish("k" + key, 1));
        rig.bus().advance(Duration.ofMinutes(4));

        assertThat(rig.dead()).hasSize(4).allMatch(entry -> entry.attempts() == 21);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void recoversFromADatabaseCrashWithAFewLogLines(boolean postgres, CapturedOutput output) {
        DatabaseServer server =
                apps.keep(postgres ? DatabaseServer.privatePostgres() : DatabaseServer.privateMariadb());
        Rig rig = apps.rig(server.newDatabase())
                .with("spring.datasource.hikari.connection-timeout", 250)
                .with("spring.datasource.hikari.validation-timeout", 250);
        CountDownLatch crashed = new CountDownLatch(1);
        rig.first.does((step, context) -> Threads.pass(crashed));
        rig.events().publishAll(List.of(new Step("a", 1), new Step("a", 2), new Step("a", 3)));
        await().until(() -> !rig.first.attempts().isEmpty());

        server.kill();
        crashed.countDown();
        assertThatThrownBy(() -> rig.publish("a", 99)).isInstanceOf(EventPublishException.class);
        await().during(Duration.ofSeconds(3)).until(() -> output.getOut().contains("eda-relay failed"));
        server.restart();

        await().atMost(Duration.ofSeconds(30))
                .ignoreExceptions()
                .until(() -> rig.booked("a").size() == 3);
        rig.publish("a", 4);
        rig.bus().awaitIdle();
        assertThat(rig.booked("a")).containsExactly(1, 2, 3, 4);
        assertThat(rig.first.handled("a").stream().distinct()).containsExactly(1, 2, 3, 4);
        assertThat(output.getOut().lines().filter(line -> line.matches(".*(WARN|ERROR).* dev\\.eda\\..*")))
                .hasSizeBetween(2, 6);
        assertThat(output).contains("eda-relay has recovered");
    }

    /** As after a failover to a replica that lagged, which is over before the lease is. */
    @ParameterizedTest
    @EnumSource
    void skipsNoNewEventWhenTheDatabaseHasLostItsLastCommits(Databases database) {
        Rig rig = apps.rig(database);
        rig.publish("a", 1, 2, 3);
        await().until(() -> Apps.count(rig.jdbc(), "eda_cursor where pos = 3") == 16);
        String renewal = "select min(expires_at) from eda_cursor";
        long renewed = rig.transactions().execute(transaction -> {
            rig.jdbc().update("update eda_cursor set pos = 1");
            rig.jdbc().update("delete from eda_log where pos > 1");
            return rig.jdbc().queryForObject(renewal, Long.class);
        });
        await().until(() -> rig.jdbc().queryForObject(renewal, Long.class) > renewed);

        rig.publish("a", 4);

        await().until(() -> rig.booked("a").contains(4));
    }

    /** The standby's log is as long as the old one, and its last two events haven't been handled. */
    @Test
    void skipsNoEventWhenTheLogHasGrownBackAfterAFailover() {
        String url = Databases.POSTGRESQL.create();
        Apps.jdbc(url).execute("create table server as select now() as started");
        Apps.jdbc(url)
                .execute(
                        "create function public.pg_postmaster_start_time() returns timestamptz language sql stable as 'select started from server'");
        Rig rig = apps.rig(url + "&currentSchema=public,pg_catalog");
        rig.publish("a", 1, 2, 3);
        await().until(() -> Apps.count(rig.jdbc(), "eda_cursor where pos = 3") == 16);

        rig.inTransaction(failover -> {
            rig.jdbc().update("update eda_cursor set pos = 1");
            rig.jdbc().update("delete from eda_receipt where event_id in (select event_id from eda_log where pos > 1)");
            rig.jdbc().update("delete from ledger where n > 1");
            rig.jdbc().update("update server set started = now()");
        });

        await().untilAsserted(() -> assertThat(rig.booked("a")).containsExactly(1, 2, 3));
    }
}
