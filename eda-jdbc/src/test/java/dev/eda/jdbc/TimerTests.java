package dev.eda.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.eda.EdaListener;
import dev.eda.EventEnvelope;
import dev.eda.EventPublisher;
import dev.eda.EventScheduler;
import dev.eda.engine.Engine;
import dev.eda.spi.Timers;
import dev.eda.test.TestBus;
import dev.eda.workers.EngineClock;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionTemplate;

class TimerTests {

    private static final ZoneId BERLIN = ZoneId.of("Europe/Berlin");

    @RegisterExtension
    final Apps apps = new Apps();

    private final Queue<EventEnvelope> fired = new ConcurrentLinkedQueue<>();
    private ConfigurableApplicationContext context;

    record Fired(Queue<EventEnvelope> events) {}

    record Alarm(Fired fired) {

        @EdaListener("due")
        void on(EventEnvelope event) {
            fired.events().add(event);
        }
    }

    static Stream<Arguments> everywhere() {
        return Stream.concat(
                Arrays.stream(Databases.values()).map(database -> Arguments.of(database, "database")),
                Stream.of(Arguments.of(Databases.H2, "memory")));
    }

    @ParameterizedTest
    @MethodSource("everywhere")
    void timersAreSetMovedAndCancelledWithTheCallersTransaction(Databases database, String provider) {
        start(database.create(), "eda.provider=" + provider);
        Stream.of("moved", "cancelled", "kept", "Kept")
                .forEach(id -> scheduler().schedule(id, inHours(1), event(id)));
        scheduler().schedule("never", Instant.MAX, event("never"));
        scheduler().schedule("past", Instant.MIN, event("past"));

        transactions().executeWithoutResult(transaction -> {
            scheduler().schedule("moved", inHours(3), event("moved later"));
            assertThat(scheduler().cancel("cancelled")).isTrue();
            assertThat(scheduler().cancel("cancelled")).isFalse();
            scheduler().schedule("brief", inHours(1), event("brief"));
            assertThat(scheduler().cancel("brief")).isTrue();
            Object savepoint = transaction.createSavepoint();
            scheduler().cancel("Kept");
            transaction.rollbackToSavepoint(savepoint);
        });
        transactions().executeWithoutResult(transaction -> {
            scheduler().cancel("kept");
            scheduler().schedule("rolled back", inHours(1), event("rolled back"));
            transaction.setRollbackOnly();
        });
        bus().advance(Duration.ofHours(2));

        assertThat(names()).containsExactlyInAnyOrder("past", "kept", "Kept");
        assertThat(scheduler().cancel("kept")).isFalse();
        assertThat(context.getBean(Engine.class).scheduler().waiting(null, Timers.Position.FIRST, 9))
                .extracting(Timers.Waiting::id)
                .containsExactly("moved", "never");
        fired.clear();
        bus().advance(Duration.ofHours(2));
        assertThat(names()).containsExactly("moved later");
    }

    @ParameterizedTest
    @MethodSource("everywhere")
    void anOpenCancelKeepsItsTimerFromFiringAndHoldsUpNoOther(Databases database, String provider) {
        start(database.create(), "eda.provider=" + provider);
        Stream.of("commits", "rolls back", "other").forEach(id -> scheduler().schedule(id, inHours(1), event(id)));

        transactions().executeWithoutResult(outer -> {
            scheduler().cancel("rolls back");
            TransactionTemplate inner = transactions();
            inner.setPropagationBehavior(TransactionDefinition.PROPAGATION_REQUIRES_NEW);
            inner.executeWithoutResult(transaction -> {
                scheduler().cancel("commits");
                context.getBean(EngineClock.class).advance(Duration.ofHours(2));
                await().untilAsserted(() -> assertThat(names()).containsExactly("other"));
            });
            outer.setRollbackOnly();
        });
        bus().awaitIdle();

        assertThat(names()).containsExactly("other", "rolls back");
    }

    @ParameterizedTest
    @MethodSource("everywhere")
    void theRaceBetweenCancellingAndFiringHasOneWinnerAndOtherTimersCauseNoDeadlock(Databases database, String provider)
            throws Exception {
        start(database.create(), "eda.provider=" + provider);
        Set<String> cancelled = ConcurrentHashMap.newKeySet();
        List<String> ids = IntStream.range(0, 120).mapToObj(n -> "t" + n).toList();

        ExecutorService threads = Executors.newFixedThreadPool(4);
        for (Future<?> done : ids.stream()
                .map(id -> threads.submit(() -> {
                    Random random = new Random(id.hashCode());
                    transactions().executeWithoutResult(transaction -> {
                        scheduler().cancel("missing " + id);
                        scheduler().schedule(id, Instant.now().plusMillis(random.nextInt(12)), event(id));
                    });
                    LockSupport.parkNanos(random.nextInt(15_000_000));
                    transactions().executeWithoutResult(transaction -> {
                        if (scheduler().cancel(id)) {
                            cancelled.add(id);
                        }
                        scheduler().schedule("next " + id, inHours(1), event("next"));
                    });
                }))
                .toList()) {
            done.get();
        }
        threads.shutdown();
        bus().awaitIdle();

        assertThat(Stream.concat(names().stream(), cancelled.stream())).containsExactlyInAnyOrderElementsOf(ids);
    }

    @ParameterizedTest
    @EnumSource
    void aCronFiresOnceForEachTimeOnAllInstancesAndCatchesUpAfterDowntime(Databases database) {
        String url = database.create();
        start(url);
        ZonedDateTime first = ZonedDateTime.now(ZoneOffset.UTC).plusHours(2).truncatedTo(ChronoUnit.HOURS);
        String daily = "0 0 " + first.getHour() + " * * mon-sun";
        scheduler().schedule("daily", daily, ZoneOffset.UTC, event("old"));
        context.close();

        // The instances come back three days later, and each declares the timer again before it runs.
        List<ConfigurableApplicationContext> instances = List.of(start(url), start(url));
        for (ConfigurableApplicationContext instance : instances) {
            instance.getBean(EventPublisher.class).stop();
            instance.getBean(EngineClock.class).advance(Duration.ofDays(3));
            instance.getBean(EventScheduler.class)
                    .schedule("daily", " " + daily.toUpperCase(Locale.ROOT) + "\n", ZoneOffset.UTC, event("new"));
        }
        instances.forEach(instance -> instance.getBean(EventPublisher.class).start());
        await().until(() -> fired.size() >= 3);
        instances.forEach(instance -> TestBus.of(instance).awaitIdle());

        assertThat(fired)
                .extracting(EventEnvelope::timestamp)
                .containsExactly(
                        first.toInstant(),
                        first.plusDays(1).toInstant(),
                        first.plusDays(2).toInstant());
        assertThat(fired).extracting(EventEnvelope::eventId).doesNotHaveDuplicates();
        assertThat(names()).containsOnly("new");
        assertThat(scheduler().cancel("daily")).isTrue();
    }

    static class FixedClock {

        @Bean
        Clock clock() {
            return Clock.fixed(Instant.parse("2027-03-26T12:00:00Z"), BERLIN);
        }
    }

    @Test
    void withoutADatabaseTheApplicationsClockDecidesThroughADaylightSavingChange() {
        context = apps.startSharing(
                Databases.H2.create(), new Fired(fired), List.of(Alarm.class, FixedClock.class), "eda.provider=memory");

        scheduler().schedule("nightly", "0 30 2 * * *", BERLIN, event("nightly"));
        bus().advance(Duration.ofDays(3));

        assertThat(fired)
                .extracting(event ->
                        event.timestamp().atZone(BERLIN).toLocalDateTime().toString())
                .containsExactly("2027-03-27T02:30", "2027-03-28T03:00", "2027-03-29T02:30");
    }

    @Test
    void aTimerCanMoveToAnotherProviderAndBadInputChangesNothing() {
        start(Databases.H2.create(), "eda.destinations.local.provider=memory");
        scheduler().schedule("t", inHours(1), event("stored"));
        scheduler()
                .schedule(
                        "t",
                        inHours(1),
                        EventEnvelope.builder("local", "due")
                                .payload(Map.of("name", "local"))
                                .build());

        assertThatThrownBy(() -> scheduler().schedule("t", "0 0 * * *", BERLIN, event("x")))
                .hasMessageContaining("6 fields");
        assertThatThrownBy(() -> scheduler().schedule("t", "0 0 0 30 2 *", BERLIN, event("x")))
                .hasMessageContaining("no time in the future");
        assertThatThrownBy(() -> scheduler().schedule("t", inHours(1), "text")).hasMessageContaining("@EdaEvent");
        assertThatThrownBy(() -> scheduler().cancel(" ")).hasMessageContaining("timer id");
        TransactionTemplate readOnly = transactions();
        readOnly.setReadOnly(true);
        assertThatThrownBy(() -> readOnly.execute(transaction -> scheduler().cancel("t")))
                .hasMessageContaining("read-only");
        bus().advance(Duration.ofHours(2));

        assertThat(names()).containsExactly("local");
    }

    @ParameterizedTest
    @EnumSource
    void aCronTimerIsRefusedWhileAnInstanceOfTheFirstReleaseRuns(Databases database) {
        String url = database.create();
        start(url);
        Apps.jdbc(url)
                .update(
                        "insert into eda_roster (consumer_group, instance, revision, listeners, started_at, expires_at) select consumer_group, 'old', revision, listeners, started_at, expires_at + 60000 from eda_roster");

        assertThatThrownBy(() -> scheduler().schedule("t", "0 0 * * * *", BERLIN, event("x")))
                .hasMessageContaining("0.1.0");
        assertThat(scheduler().cancel("t")).isFalse();

        Apps.jdbc(url).update("update eda_roster set expires_at = 1 where instance = 'old'");
        scheduler().schedule("t", "0 0 * * * *", BERLIN, event("x"));
        assertThat(scheduler().cancel("t")).isTrue();
    }

    private ConfigurableApplicationContext start(String url, String... properties) {
        context = apps.startSharing(url, new Fired(fired), List.of(Alarm.class), properties);
        return context;
    }

    private static EventEnvelope event(String name) {
        return EventEnvelope.builder("alarms", "due")
                .key("k")
                .payload(Map.of("name", name))
                .build();
    }

    private List<String> names() {
        return fired.stream()
                .map(event -> event.payloadAs("name", String.class))
                .toList();
    }

    private Instant inHours(int hours) {
        return bus().clock().instant().plus(Duration.ofHours(hours));
    }

    private TestBus bus() {
        return TestBus.of(context);
    }

    private EventScheduler scheduler() {
        return context.getBean(EventScheduler.class);
    }

    private TransactionTemplate transactions() {
        return new TransactionTemplate(context.getBean(PlatformTransactionManager.class));
    }
}
