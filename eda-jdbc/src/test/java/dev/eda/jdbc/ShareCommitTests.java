package dev.eda.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import dev.eda.DeadLetterEntry;
import dev.eda.DeadLetterFilter;
import dev.eda.DeadLetters;
import dev.eda.DeliveryContext;
import dev.eda.EdaListener;
import dev.eda.EventEnvelope;
import dev.eda.EventHeaders;
import dev.eda.EventPublisher;
import dev.eda.ListenerInterceptor;
import dev.eda.RetryAfterException;
import dev.eda.test.TestBus;
import dev.eda.test.conformance.Probe;
import dev.eda.test.conformance.Step;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.dao.PessimisticLockingFailureException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

class ShareCommitTests {

    private static final int KEYS = 20;
    private static final int STEPS = 30;

    @RegisterExtension
    final Apps apps = new Apps();

    private ConfigurableApplicationContext context;
    private Booking booking;
    private JdbcTemplate jdbc;

    static class Booking {
        final Probe probe = new Probe();
        final Queue<List<EventEnvelope>> commits = new ConcurrentLinkedQueue<>();
        final Queue<EventEnvelope> confirmations = new ConcurrentLinkedQueue<>();
    }

    static class Ledger {
        private final Booking booking;
        private final JdbcTemplate jdbc;
        private final EventPublisher events;

        Ledger(Booking booking, JdbcTemplate jdbc, EventPublisher events) {
            this.booking = booking;
            this.jdbc = jdbc;
            this.events = events;
            jdbc.execute("create table if not exists ledger (step_key varchar(100), n integer, earlier integer)");
        }

        @Transactional
        @EdaListener(id = "ledger", value = "step", shareCommit = true, maxBatch = 50, retries = 1, retryDelay = "0")
        void on(Step step, EventEnvelope envelope, DeliveryContext delivery) throws Exception {
            int earlier = Apps.count(jdbc, "ledger where step_key = '" + step.key() + "'");
            jdbc.update("insert into ledger values (?, ?, ?)", step.key(), step.n(), earlier);
            events.publish(EventEnvelope.builder("confirmations", "confirmed")
                    .header("for", envelope.eventId())
                    .build());
            noteInTransaction(envelope);
            booking.probe.handle(envelope, delivery);
        }

        private void noteInTransaction(EventEnvelope envelope) {
            Commit commit = (Commit) TransactionSynchronizationManager.getSynchronizations().stream()
                    .filter(Commit.class::isInstance)
                    .findFirst()
                    .orElseGet(() -> new Commit(booking));
            commit.events.add(envelope);
            TransactionSynchronizationManager.registerSynchronization(commit);
        }

        @EdaListener(id = "confirmations", value = "confirmed")
        void confirmed(EventEnvelope envelope) {
            booking.confirmations.add(envelope);
        }
    }

    private static final class Commit implements TransactionSynchronization {
        final List<EventEnvelope> events = new ArrayList<>();
        private final Booking booking;

        Commit(Booking booking) {
            this.booking = booking;
        }

        @Override
        public void afterCommit() {
            booking.commits.add(events);
        }
    }

    static class Unaware implements ListenerInterceptor {
        @Override
        public void intercept(Invocation invocation) throws Exception {
            invocation.proceed();
        }
    }

    static class ByTenant extends Unaware {
        @Override
        public boolean canShareCommit(EventEnvelope first, EventEnvelope other) {
            return first.header("tenant").equals(other.header("tenant"));
        }
    }

    private void start(Databases database, List<Class<?>> beans, String... properties) {
        booking = new Booking();
        context = apps.startSharing(database.create(), booking, beans, properties);
        jdbc = context.getBean(JdbcTemplate.class);
    }

    private static EventEnvelope step(int key, int n) {
        return EventEnvelope.builder("steps", "step")
                .header("tenant", "t" + key / 10)
                .payload(new Step("k" + key, n))
                .build();
    }

    private static List<EventEnvelope> backlog() {
        return IntStream.range(0, KEYS * STEPS)
                .mapToObj(n -> step(n % KEYS, n / KEYS))
                .toList();
    }

    private void deliver(List<EventEnvelope> events) {
        context.getBean(EventPublisher.class).publishAll(events);
        TestBus.of(context).settle();
    }

    private void assertBookedOnceAndInOrder(int rows) {
        assertThat(Apps.count(jdbc, "ledger")).isEqualTo(rows);
        assertThat(Apps.count(jdbc, "ledger where n <> earlier")).isZero();
    }

    @ParameterizedTest
    @CsvSource({"H2, database", "POSTGRESQL, database", "MARIADB, database", "H2, executor"})
    void eventsCommitTogetherAndEachIsTheCauseOfWhatItPublishes(Databases database, String provider) {
        start(database, List.of(Ledger.class), "eda.provider=" + provider);

        deliver(backlog());

        assertBookedOnceAndInOrder(KEYS * STEPS);
        assertThat(booking.commits).anyMatch(events -> events.size() > 1).allMatch(events -> events.size() <= 50);
        assertThat(booking.confirmations)
                .hasSize(KEYS * STEPS)
                .allMatch(event -> event.header(EventHeaders.CAUSATION_ID).equals(event.header("for")));
    }

    @ParameterizedTest
    @EnumSource
    void onlyTheGuiltyEventSpendsAttempts(Databases database) {
        start(database, List.of(Ledger.class));
        Step guilty = new Step("k7", 20);
        booking.probe.failsOn(guilty::equals);

        deliver(backlog());

        assertBookedOnceAndInOrder((KEYS - 1) * STEPS + guilty.n());
        assertThat(context.getBean(DeadLetters.class).find(DeadLetterFilter.all()))
                .extracting(dead -> dead.envelope().payloadAs(Step.class), DeadLetterEntry::attempts)
                .containsExactly(tuple(guilty, 2));
        assertThat(booking.probe.attempts())
                .filteredOn(attempt -> attempt.attempt() > 1)
                .hasSize(1);

        booking.probe.recovers();
        context.getBean(DeadLetters.class).replay(DeadLetterFilter.all());
        TestBus.of(context).settle();
        assertBookedOnceAndInOrder(KEYS * STEPS);
    }

    @Test
    void anEventThatAsksToWaitHoldsUpOnlyItsKey() {
        start(Databases.H2, List.of(Ledger.class));
        booking.probe.does((step, delivery) -> {
            if (step.equals(new Step("k7", 20))) {
                throw new RetryAfterException(Duration.ofHours(1));
            }
        });

        context.getBean(EventPublisher.class).publishAll(backlog());

        await().untilAsserted(() -> assertBookedOnceAndInOrder((KEYS - 1) * STEPS + 20));
    }

    @Test
    void deadlocksBetweenSharedCommitsDoNotKeepComing() {
        start(Databases.POSTGRESQL, List.of(Ledger.class));
        jdbc.execute("create table total as select generate_series(0, 2) as id, 0 as n");
        AtomicInteger deadlocks = new AtomicInteger();
        booking.probe.does((step, delivery) -> {
            try {
                jdbc.update("update total set n = n + 1 where id = ?", new Random(step.hashCode()).nextInt(3));
            } catch (PessimisticLockingFailureException e) {
                deadlocks.incrementAndGet();
                throw e;
            }
        });

        context.getBean(EventPublisher.class).publishAll(backlog());
        TestBus.of(context).awaitIdle(Duration.ofMinutes(1));

        assertBookedOnceAndInOrder(KEYS * STEPS);
        assertThat(jdbc.queryForObject("select sum(n) from total", Integer.class))
                .isEqualTo(KEYS * STEPS);
        assertThat(deadlocks).hasValueLessThan(15);
    }

    @ParameterizedTest
    @EnumSource
    void aDuplicateDoesNotReachTheListener(Databases database) {
        start(database, List.of(Ledger.class));
        List<EventEnvelope> events = backlog();
        deliver(events.subList(0, 100));

        deliver(events.stream().flatMap(event -> Stream.of(event, event)).toList());

        assertBookedOnceAndInOrder(KEYS * STEPS);
        assertThat(booking.probe.attempts()).hasSize(KEYS * STEPS);
    }

    @Test
    void aSlowListenerSharesNothing() {
        start(Databases.H2, List.of(Ledger.class));
        booking.probe.does((step, delivery) -> Thread.sleep(110));

        deliver(backlog().subList(0, 2 * KEYS));

        assertThat(booking.commits).hasSize(2 * KEYS);
    }

    @Test
    void anInterceptorKeepsTenantsApart() {
        start(Databases.H2, List.of(Ledger.class, ByTenant.class));

        deliver(backlog());

        assertBookedOnceAndInOrder(KEYS * STEPS);
        assertThat(booking.commits)
                .anyMatch(events -> events.size() > 1)
                .allMatch(events -> events.stream()
                                .map(event -> event.header("tenant"))
                                .distinct()
                                .count()
                        == 1);
    }

    @Test
    void anInterceptorThatKnowsNothingOfItGetsOneEventAtATime() {
        start(Databases.H2, List.of(Ledger.class, Unaware.class));

        deliver(backlog());

        assertThat(booking.commits).hasSize(KEYS * STEPS);
    }

    @ParameterizedTest
    @ValueSource(strings = {"rate=5/s", "debounce=1s", "max-wait=1s"})
    void refusesLimitsThatMakeEventsWait(String limit) {
        assertThatThrownBy(() -> start(Databases.H2, List.of(Ledger.class), "eda.listeners.ledger." + limit))
                .hasStackTraceContaining("Remove shareCommit, or rate");
    }
}
