package dev.eda.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.eda.DeadLetterFilter;
import dev.eda.EventEnvelope;
import dev.eda.engine.Engine;
import dev.eda.jdbc.dialect.Dialects;
import dev.eda.jdbc.store.ReceiptPruner;
import dev.eda.test.conformance.Rig;
import dev.eda.workers.EngineClock;
import dev.eda.workers.Problem;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class PruningTests {

    @RegisterExtension
    final Apps apps = new Apps();

    @ParameterizedTest
    @EnumSource
    void prunesEachDestinationByItsRetention(Databases database) {
        Rig rig = apps.rig(database)
                .with("eda.destinations.audit.log.retention", " Forever")
                .with("eda.destinations.ticks.retention", "1h");
        for (String destination : List.of("audit.log", "steps", "ticks")) {
            rig.events()
                    .publishAll(Stream.generate(() ->
                                    EventEnvelope.builder(destination, "noted").build())
                            .limit(1100)
                            .toList());
        }
        rig.events().publish("audit.log", "last", Map.of());

        awaitLogAfter(rig, Duration.ofHours(2), 2201);
        awaitLogAfter(rig, Duration.ofDays(7), 1101);
        assertThat(Apps.count(rig.jdbc(), "eda_log where destination = 'audit.log'"))
                .isEqualTo(1101);
        assertThat(Apps.count(rig.jdbc(), "eda_outbox")).isZero();
    }

    @ParameterizedTest
    @EnumSource
    void neverPrunesPastAGroupThatIsBehind(Databases database) {
        String url = database.create();
        Rig absent = apps.rig(url).with("spring.application.name", "absent");
        absent.publish("a", 1, 2);
        absent.bus().awaitIdle();
        absent.close();

        Rig rig = apps.rig(url).with("eda.start", "earliest");
        rig.publish("a", 3, 4, 5);
        awaitLogAfter(rig, Duration.ofDays(8), 3);

        absent.bus().awaitIdle();
        assertThat(absent.first.handled("a")).containsExactly(1, 2, 3, 4, 5);
        awaitLogAfter(rig, Duration.ZERO, 1);
        rig.publish("a", 6);
        await().until(() -> absent.first.handled("a").contains(6));
    }

    @ParameterizedTest
    @EnumSource
    void keepsReceiptsForTheirWindowAndWhileTheirEventIsParked(Databases database) {
        Rig rig = apps.rig(database);
        rig.first.failsOn(step -> step.key().equals("parked"));
        rig.publish("parked", 1);
        rig.publish("old", 1);
        rig.bus().advance(Duration.ofDays(2));
        rig.publish("young", 1);
        rig.bus().advance(Duration.ofDays(6));

        await().until(() -> receiptsAfterAWhile(rig) == 2);
        rig.deadLetters().discard(DeadLetterFilter.all());
        await().until(() -> receiptsAfterAWhile(rig) == 1);
    }

    @ParameterizedTest
    @EnumSource
    void prunesTheRatesThatNobodyUsesAnyMore(Databases database) {
        Rig rig = apps.rig(database).with("eda.listeners.first.tenant-rate", "1/h");
        rig.publish("a", 1);
        rig.bus().awaitIdle();
        rig.jdbc().update("insert into eda_rate values ('eda/conformance', 'gone', 1)");

        await().until(() -> {
            rig.context().getBean(EngineClock.class).advance(Duration.ofSeconds(1));
            return Apps.count(rig.jdbc(), "eda_rate where listener = 'gone'") == 0;
        });

        assertThat(Apps.count(rig.jdbc(), "eda_rate")).isOne();
    }

    @Test
    void aTableThatCannotBePrunedIsAProblemAndHoldsUpNoOther() {
        Rig rig = apps.rig(Databases.H2);
        rig.publish("a", 1, 2);
        rig.bus().awaitIdle();
        rig.jdbc().execute("create table keeps (pos bigint references eda_log (pos))");
        rig.jdbc().execute("insert into keeps select pos from eda_log");
        rig.jdbc().update("insert into eda_receipt values ('ancient', 'ledger', 'eda/conformance', 0)");
        await().until(() ->
                Apps.count(rig.jdbc(), "eda_cursor c join eda_log l on l.part = c.part and l.pos > c.pos") == 0);

        rig.context().getBean(EngineClock.class).advance(Duration.ofDays(30));

        await().untilAsserted(
                        () -> assertThat(rig.context().getBean(Engine.class).problems())
                                .singleElement()
                                .extracting(Problem::text)
                                .asString()
                                .contains("eda-housekeeping is failing"));
        assertThat(Apps.count(rig.jdbc(), "eda_receipt where event_id = 'ancient'"))
                .isZero();
    }

    @Test
    void countsTheWindowFromTheNewestReceiptOnBrokers() {
        Rig rig = apps.rig(Databases.H2);
        rig.jdbc()
                .update(
                        "insert into eda_receipt values ('ancient', 'ledger', 'eda/idle', 0), ('last', 'ledger', 'eda/idle', ?)",
                        Duration.ofDays(30).toMillis());
        Database database = new Database(
                rig.context().getBean(DataSource.class), new TableNames(null, "eda_"), Dialects::forProduct);

        new ReceiptPruner(database, "eda/idle", rig.context().getBean(EngineClock.class))
                .prune(Duration.ofDays(7), true);

        assertThat(rig.jdbc().queryForList("select event_id from eda_receipt", String.class))
                .containsExactly("last");
    }

    @Test
    void keepsTheReceiptsOfEventsThatWillBeDeliveredAgain() {
        Rig rig = apps.rig(Databases.H2);
        rig.publish("a", 1);
        rig.bus().awaitIdle();
        rig.context().getBean(Engine.class).stopConsuming();
        // As after a crash before the cursor was stored, and a long standstill.
        rig.jdbc().update("update eda_cursor set pos = 0");
        rig.jdbc().update("insert into eda_receipt values ('ancient', 'ledger', 'eda/conformance', 0)");
        rig.bus().advance(Duration.ofDays(30));
        await().until(() -> Apps.count(rig.jdbc(), "eda_receipt where event_id = 'ancient'") == 0);

        rig.events().start();
        rig.bus().awaitIdle();
        assertThat(rig.first.handled("a")).containsExactly(1, 1);
        assertThat(rig.booked("a")).containsExactly(1);
    }

    @ParameterizedTest
    @EnumSource
    void releasesARowThatWaitsBehindNothing(Databases database) {
        Rig rig = apps.rig(database);
        rig.first.failsOn(step -> step.n() == 1);
        rig.publish("a", 1, 2, 3);
        rig.bus().settle();
        rig.jdbc().update("delete from eda_parked where state = 'DEAD'");
        rig.bus().advance(Duration.ofMinutes(1));

        await().untilAsserted(() -> assertThat(rig.first.handled("a")).containsExactly(2, 3));
    }

    private static int receiptsAfterAWhile(Rig rig) {
        rig.bus().advance(Duration.ofSeconds(1));
        return Apps.count(rig.jdbc(), "eda_receipt");
    }

    /** Each step of the clock starts a round of pruning, and cursors are stored a moment after they move. */
    private static void awaitLogAfter(Rig rig, Duration time, int rows) {
        rig.bus().advance(time);
        await().untilAsserted(() -> {
            rig.bus().advance(Duration.ofSeconds(1));
            assertThat(Apps.count(rig.jdbc(), "eda_log")).isEqualTo(rows);
        });
    }
}
