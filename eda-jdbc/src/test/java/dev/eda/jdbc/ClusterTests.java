package dev.eda.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.eda.DeadLetterFilter;
import dev.eda.DeadLetters;
import dev.eda.DeliveryContext;
import dev.eda.EdaListener;
import dev.eda.EventEnvelope;
import dev.eda.EventPublisher;
import dev.eda.test.TestBus;
import dev.eda.test.conformance.Rig;
import dev.eda.test.conformance.Step;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.postgresql.PGConnection;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;

/** Several instances, groups and applications on one database. */
class ClusterTests {

    @RegisterExtension
    final Apps apps = new Apps();

    private final Queue<String> heard = new ConcurrentLinkedQueue<>();

    record Groups(Apps.Heard heard) {

        @EdaListener(value = "t", group = "archive", start = EdaListener.Start.EARLIEST)
        void archive(EventEnvelope event) {
            heard.add("archive", event);
        }

        @EdaListener(value = "t", group = "news", start = EdaListener.Start.LATEST)
        void news(EventEnvelope event) {
            heard.add("news", event);
        }

        @EdaListener(value = "t", broadcast = true)
        void cache(EventEnvelope event, DeliveryContext context) {
            assertThat(event.payload().containsKey("bad") && !context.replay()).isFalse();
            heard.add("cache", event);
        }
    }

    @ParameterizedTest
    @EnumSource
    void spreadsPartitionsEvenlyAndHandsThemOverWithoutRepeatingOrReordering(Databases database) {
        String url = database.create();
        List<Rig> rigs = List.of(apps.rig(url), apps.rig(url), apps.rig(url));
        Map<String, List<Integer>> seen = new ConcurrentHashMap<>();
        rigs.forEach(rig ->
                rig.first.does((step, context) -> seen.computeIfAbsent(step.key(), key -> new CopyOnWriteArrayList<>())
                        .add(step.n())));
        Rig stays = rigs.get(0);
        stays.context();
        AtomicInteger rounds = new AtomicInteger();
        Consumer<List<Integer>> publishUntilShares = shares -> await().pollInterval(Duration.ofMillis(50))
                .atMost(Duration.ofSeconds(8))
                .untilAsserted(() -> {
                    int n = rounds.incrementAndGet();
                    stays.events()
                            .publishAll(IntStream.range(0, 40)
                                    .mapToObj(key -> new Step("k" + key, n))
                                    .toList());
                    assertThat(stays.jdbc()
                                    .queryForList(
                                            "select count(*) from eda_cursor where owner is not null group by owner order by 1",
                                            Integer.class))
                            .isEqualTo(shares);
                });

        // Each wait is shorter than a lease, so no partition can have moved by running out.
        publishUntilShares.accept(List.of(16));
        rigs.get(1).context();
        rigs.get(2).context();
        publishUntilShares.accept(List.of(5, 5, 6));
        await().until(() -> !rigs.get(1).first.handled().isEmpty()
                && !rigs.get(2).first.handled().isEmpty());
        rigs.get(1).close();
        publishUntilShares.accept(List.of(8, 8));
        rigs.get(2).close();
        publishUntilShares.accept(List.of(16));
        stays.bus().awaitIdle(Duration.ofMinutes(1));

        List<Integer> all = IntStream.rangeClosed(1, rounds.get()).boxed().toList();
        assertThat(seen)
                .hasSize(40)
                .allSatisfy((key, numbers) -> assertThat(numbers).isEqualTo(all));
    }

    @ParameterizedTest
    @EnumSource
    void applicationsExchangeEventsAndLeaveEachOthersOutboxAlone(Databases database) {
        String url = database.create();
        Rig orders = apps.rig(url).with("spring.application.name", "orders");
        Rig billing = apps.rig(url).with("spring.application.name", "billing");
        Rig elsewhere = apps.rig(url).with("eda.namespace", "staging");
        elsewhere.context();
        orders.events().stop();
        orders.publish("from orders", 1);
        billing.publish("from billing", 1);
        billing.bus().awaitIdle();
        assertThat(billing.first.handled()).containsExactly(new Step("from billing", 1));

        orders.events().start();
        await().until(() ->
                orders.first.handled().size() == 2 && billing.first.handled().size() == 2);
        elsewhere.bus().awaitIdle();
        assertThat(elsewhere.first.handled()).isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void ownGroupsStartWhereTheySayAndABroadcastReachesEveryInstance(Databases database) {
        String url = database.create();
        ConfigurableApplicationContext publisher =
                apps.start(url, heard, List.of(Groups.class), "eda.consumers.enabled=false");
        EventPublisher events = publisher.getBean(EventPublisher.class);
        events.publish("d", "t", Map.of("n", 1));
        TestBus.of(publisher).awaitIdle();

        ConfigurableApplicationContext one = apps.start(url, heard, List.of(Groups.class));
        apps.start(url, heard, List.of(Groups.class));
        events.publish("d", "t", Map.of("n", 2));

        await().untilAsserted(() ->
                assertThat(heard).containsExactlyInAnyOrder("archive 1", "archive 2", "news 2", "cache 2", "cache 2"));
        events.publish("d", "t", Map.of("n", 3, "bad", true));
        await().until(() -> one.getBean(DeadLetters.class).replay(DeadLetterFilter.all()) == 1);
        await().until(() -> heard.contains("cache 3"));
    }

    @Test
    void aLeaseThatRanOutMovesNoCursorAndIsTakenUpAgain() {
        Rig rig = apps.rig(Databases.POSTGRESQL);
        rig.publish("a", 1);
        rig.bus().awaitIdle();
        await().until(() -> Apps.count(rig.jdbc(), "eda_cursor where pos = 1") == 16);
        // To this instance, that is how things look when it wakes from a long freeze.
        rig.jdbc().update("update eda_cursor set owner = 'another', expires_at = expires_at + 3600000");
        rig.publish("a", 2);

        await().during(Duration.ofSeconds(1))
                .until(() -> Apps.count(rig.jdbc(), "eda_cursor where pos = 1 and owner = 'another'") == 16);
        rig.jdbc().update("update eda_cursor set expires_at = 1");
        await().until(() -> Apps.count(rig.jdbc(), "eda_cursor where pos = 2") == 16);
        assertThat(rig.booked("a")).containsExactly(1, 2);
    }

    @Test
    void tellsOtherInstancesOfNewEventsOnPostgres() throws SQLException {
        String url = Databases.POSTGRESQL.create();
        Rig rig = apps.rig(url);
        rig.context();
        String listen = await().until(
                        () -> rig.jdbc()
                                .queryForList(
                                        "select query from pg_stat_activity where datname = current_database() and query like 'listen %'",
                                        String.class),
                        found -> found.size() == 1)
                .get(0);
        try (Connection other = DriverManager.getConnection(url);
                Statement statement = other.createStatement()) {
            statement.execute(listen);
            rig.publish("a", 1);

            await().until(() -> Arrays.stream(other.unwrap(PGConnection.class).getNotifications())
                    .anyMatch(notification -> notification.getParameter().equals("1")));
        }
    }

    @Test
    void servicesWithASchemaEachDoNotFollowEachOthersLog() {
        String url = Databases.POSTGRESQL.create();
        Apps.jdbc(url).execute("create schema busy; create schema quiet");
        Rig busy = apps.rig(url + "&currentSchema=busy");
        Rig quiet = apps.rig(url + "&currentSchema=quiet");
        busy.context();
        quiet.context();
        String listening = "pg_stat_activity where datname = current_database() and query like 'listen %'";
        await().until(() -> Apps.count(quiet.jdbc(), listening) == 2);

        busy.publish("a", 1, 2, 3, 4, 5);
        busy.bus().awaitIdle();
        quiet.publish("b", 1);

        await().until(() -> quiet.booked("b").equals(List.of(1)));
    }

    @Test
    void handsOverPartitionsAndLeavesTheirLongAttemptsWhereTheyRun() {
        String url = Databases.POSTGRESQL.create();
        Rig stuck = apps.rig(url).with("eda.shutdown-timeout", "1s").with("eda.concurrency", 100);
        Rig joining = apps.rig(url);
        CountDownLatch release = new CountDownLatch(1);
        apps.keep(release::countDown);
        stuck.first.does((step, context) -> release.await());
        stuck.events()
                .publishAll(IntStream.range(0, 64)
                        .mapToObj(key -> new Step("k" + key, 1))
                        .toList());
        await().until(() -> stuck.first.attempts().size() == 64);

        joining.context();
        await().until(() ->
                Apps.count(joining.jdbc(), "(select 1 from eda_cursor group by owner having count(owner) = 8) shares")
                        == 2);
        stuck.events()
                .publishAll(IntStream.range(0, 64)
                        .mapToObj(key -> new Step("other" + key, 1))
                        .toList());
        await().until(() -> !joining.second.handled().isEmpty());
        assertThat(joining.first.envelopes())
                .allMatch(event -> event.payloadAs(Step.class).key().startsWith("other"));
        release.countDown();

        await().until(() ->
                stuck.second.handled().size() + joining.second.handled().size() == 128);
        stuck.bus().awaitIdle();
        joining.bus().awaitIdle();
        assertThat(stuck.first.attempts().size() + joining.first.attempts().size())
                .isEqualTo(128);
        assertThat(Apps.count(joining.jdbc(), "ledger")).isEqualTo(128);
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void stopsInTimeWhileAListenerHangsAndLeavesItsEventToTheNextStart(CapturedOutput output) {
        Rig rig = apps.rig(Databases.H2).with("eda.shutdown-timeout", "200ms");
        CountDownLatch release = new CountDownLatch(1);
        apps.keep(release::countDown);
        rig.first.does((step, context) -> release.await());
        rig.publish("a", 1, 2);
        await().until(() -> rig.first.attempts().size() == 1);

        rig.first.recovers();
        rig.restart();
        rig.bus().awaitIdle();

        assertThat(output).contains("still running at the end of eda.shutdown-timeout");
        assertThat(rig.first.handled("a")).containsExactly(1, 2);
        assertThat(rig.booked("a")).containsExactly(1, 2);
    }
}
