package dev.eda.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.eda.DeadLetterEntry;
import dev.eda.DeadLetterFilter;
import dev.eda.DeadLetters;
import dev.eda.DeliveryContext;
import dev.eda.EdaListener;
import dev.eda.EdaOperations;
import dev.eda.EventEnvelope;
import dev.eda.EventPublisher;
import dev.eda.ListenerTimeoutException;
import dev.eda.RetryAfterException;
import dev.eda.engine.Engine;
import dev.eda.publish.Publisher;
import dev.eda.spi.Outgoing;
import dev.eda.test.TestBus;
import dev.eda.test.conformance.Probe;
import dev.eda.test.conformance.Rig;
import dev.eda.test.conformance.Step;
import dev.eda.test.conformance.Threads;
import dev.eda.workers.EngineClock;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionTemplate;

/** The attributes that limit a listener, in memory and on a database. */
class FlowControlTests {

    @RegisterExtension
    final Apps apps = new Apps();

    private ConfigurableApplicationContext context;
    private Limited limited;
    private Probe probe;
    private TestBus bus;

    /** Each listener takes the type of its own name. */
    static class Limited {
        final Probe probe = new Probe();
        final Queue<List<Integer>> batches = new ConcurrentLinkedQueue<>();
        final CompletableFuture<Void> neverDone = new CompletableFuture<>();

        @EdaListener(id = "timed", value = "timed", timeout = "0.5 s", retries = 1, retryDelay = "0")
        void timed(EventEnvelope event, DeliveryContext delivery) throws Exception {
            probe.handle(event, delivery);
        }

        @EdaListener(id = "future", value = "future", timeout = "500ms")
        CompletableFuture<Void> future() {
            return neverDone;
        }

        @EdaListener(id = "narrow", value = "narrow", concurrency = 2)
        void narrow(EventEnvelope event, DeliveryContext delivery) throws Exception {
            probe.handle(event, delivery);
        }

        @EdaListener(id = "rated", value = "rated", rate = "6 per hour")
        void rated(EventEnvelope event, DeliveryContext delivery) throws Exception {
            probe.handle(event, delivery);
        }

        @EdaListener(id = "everywhere", value = "everywhere", broadcast = true, debounce = "10m", rate = "1/h")
        void everywhere(EventEnvelope event, DeliveryContext delivery) throws Exception {
            probe.handle(event, delivery);
        }

        @EdaListener(
                id = "quiet",
                value = "quiet",
                debounce = "10m",
                condition = "payload.n > 0",
                retries = 1,
                retryDelay = "1h")
        void quiet(EventEnvelope event, DeliveryContext delivery) throws Exception {
            probe.handle(event, delivery);
        }

        @EdaListener(id = "gathered", value = "gathered", maxBatch = 3, maxWait = "10m")
        void gathered(List<EventEnvelope> events, DeliveryContext delivery) throws Exception {
            bulk(events, delivery);
        }

        @EdaListener(id = "bulk", value = "bulk", condition = "payload.n > 0")
        void bulk(List<EventEnvelope> events, DeliveryContext delivery) throws Exception {
            batches.add(events.stream()
                    .map(event -> event.payloadAs(Step.class).n())
                    .toList());
            for (EventEnvelope event : events) {
                probe.handle(event, delivery);
            }
        }
    }

    private void start(String provider, String... properties) {
        context = apps.start(
                Databases.H2.create(),
                new ConcurrentLinkedQueue<>(),
                List.of(Limited.class),
                Stream.concat(Stream.of("eda.provider=" + provider), Stream.of(properties))
                        .toArray(String[]::new));
        limited = context.getBean(Limited.class);
        probe = limited.probe;
        bus = TestBus.of(context);
    }

    private void publish(String type, String key, int... numbers) {
        context.getBean(EventPublisher.class)
                .publishAll(IntStream.of(numbers)
                        .mapToObj(n -> EventEnvelope.builder("steps", type)
                                .payload(new Step(key, n))
                                .build())
                        .toList());
    }

    private List<DeadLetterEntry> dead() {
        return context.getBean(DeadLetters.class).find(DeadLetterFilter.all());
    }

    private void advanceMinutes(int minutes) {
        bus.advance(Duration.ofMinutes(minutes));
    }

    @ParameterizedTest
    @ValueSource(strings = {"memory", "database"})
    void anAttemptThatIgnoresItsTimeOutCanNeitherPublishNorCommit(String provider) {
        start(provider);
        JdbcTemplate jdbc = context.getBean(JdbcTemplate.class);
        jdbc.execute("create table late (n integer)");
        Queue<Throwable> refusals = new ConcurrentLinkedQueue<>();
        probe.does((step, delivery) -> {
            if (delivery.attempt() == 1) {
                awaitInterrupt();
                refusals.add(catchThrowable(() -> publish("narrow", "late", 2)));
                refusals.add(catchThrowable(() -> context.getBean(TransactionTemplate.class)
                        .executeWithoutResult(transaction -> jdbc.update("insert into late values (1)"))));
            }
        });

        publish("timed", "a", 1);
        bus.awaitIdle();

        assertThat(refusals).hasSize(2).hasOnlyElementsOfType(ListenerTimeoutException.class);
        assertThat(Apps.count(jdbc, "late")).isZero();
        assertThat(probe.attempts()).extracting(DeliveryContext::attempt).containsExactly(1, 2);
        assertThat(Thread.interrupted()).isFalse();
    }

    @ParameterizedTest
    @ValueSource(strings = {"executor", "database"})
    void aKeyWaitsForAnAttemptThatOutlivesItsTimeOut(String provider) {
        start(provider);
        CountDownLatch interrupted = new CountDownLatch(1);
        CountDownLatch release = new CountDownLatch(1);
        probe.does((step, delivery) -> {
            if (step.n() == 1 && delivery.attempt() == 1) {
                awaitInterrupt();
                interrupted.countDown();
                Threads.pass(release);
            }
        });

        publish("timed", "a", 1, 2);
        Threads.pass(interrupted);
        publish("timed", "b", 3);
        await().until(() -> !probe.handled("b").isEmpty());
        assertThat(probe.attempts()).hasSize(2);
        release.countDown();
        bus.awaitIdle();

        assertThat(probe.handled("a")).containsExactly(1, 1, 2);
    }

    @Test
    void aTimeOutCancelsTheListenersFuture() {
        start("memory");

        publish("future", "a", 1);

        assertThat(limited.neverDone).isCancelled();
        assertThat(dead())
                .extracting(DeadLetterEntry::exceptionClass)
                .containsExactly(ListenerTimeoutException.class.getName());
    }

    @ParameterizedTest
    @CsvSource({"memory, '', 2", "database, '', 2", "executor, 3, 3"})
    void runsAsManyKeysAtOnceAsItsConcurrency(String provider, String property, int expected) {
        start(provider, "eda.listeners.narrow.concurrency=" + property);
        CountDownLatch release = new CountDownLatch(1);
        probe.does((step, delivery) -> {
            if (step.n() > 0) {
                Threads.pass(release);
            }
        });

        Threads.inParallel(6, n -> publish("narrow", "k" + n, 1));
        await().until(() -> probe.attempts().size() >= expected);
        publish("rated", "other", 0);
        await().until(() -> !probe.handled().isEmpty());
        assertThat(probe.attempts()).hasSize(expected + 1);
        release.countDown();
        bus.awaitIdle();

        assertThat(probe.handled()).hasSize(7);
    }

    @ParameterizedTest
    @ValueSource(strings = {"memory", "database"})
    void keepsToItsRateAlsoOnceATestHasPutTheClockBack(String provider) {
        start(provider);

        publish("rated", "a", 1, 2, 3);
        advanceMinutes(11);
        assertThat(probe.handled("a")).containsExactly(1, 2);
        advanceMinutes(60);
        context.getBean(EngineClock.class).reset();
        publish("rated", "a", 4);
        bus.settle();

        assertThat(probe.handled("a")).containsExactly(1, 2, 3, 4);
    }

    @ParameterizedTest
    @ValueSource(strings = {"memory", "database"})
    void debouncesFromTheNewestEventThatItsConditionAccepts(String provider) {
        start(provider);

        publish("quiet", "a", 1);
        advanceMinutes(1);
        publish("quiet", "a", 2);
        publish("quiet", "b", 3);
        advanceMinutes(5);
        publish("quiet", "a", 0);
        advanceMinutes(4);
        assertThat(probe.handled()).isEmpty();
        advanceMinutes(2);

        assertThat(probe.handled()).containsExactlyInAnyOrder(new Step("a", 2), new Step("b", 3));
    }

    @ParameterizedTest
    @ValueSource(strings = {"memory", "database"})
    void debouncesWhatHasWaitedBehindARetry(String provider) {
        start(provider);
        probe.failsOn(step -> true);

        publish("quiet", "a", 1, 2);
        advanceMinutes(11);
        publish("quiet", "a", 3, 4, 5);
        probe.recovers();
        advanceMinutes(61);

        assertThat(probe.handled("a")).containsExactly(2, 5);
    }

    @Test
    void aBroadcastListenerHasLimitsToo() {
        start("database");

        publish("everywhere", "a", 1, 2);
        publish("everywhere", "b", 3, 4);
        advanceMinutes(60);
        assertThat(probe.handled()).hasSize(1);
        advanceMinutes(11);

        assertThat(probe.handled()).extracting(Step::n).containsExactlyInAnyOrder(2, 4);
    }

    @Test
    void debouncesAcrossARestart() {
        Rig rig = apps.rig(Databases.H2).with("eda.listeners.second.debounce", "10m");
        rig.publish("a", 1, 2);
        rig.bus().settle();

        rig.restart();
        rig.publish("a", 3);
        rig.bus().advance(Duration.ofMinutes(9));
        assertThat(rig.second.handled()).isEmpty();
        rig.bus().advance(Duration.ofMinutes(2));

        assertThat(rig.second.handled("a")).containsExactly(3);
    }

    @ParameterizedTest
    @ValueSource(strings = {"memory", "database"})
    void aBatchGoesWhenItIsFullOrHasWaited(String provider) {
        start(provider);

        publish("gathered", "a", 1, 2);
        advanceMinutes(1);
        assertThat(limited.batches).isEmpty();
        publish("gathered", "a", 3, 4);
        advanceMinutes(8);
        assertThat(limited.batches).containsExactly(List.of(1, 2, 3));
        advanceMinutes(3);

        assertThat(limited.batches).containsExactly(List.of(1, 2, 3), List.of(4));
    }

    @ParameterizedTest
    @ValueSource(strings = {"memory", "database"})
    void theEventsOfAFailedBatchDoNotWaitAgain(String provider) {
        start(provider);
        probe.failsOn(step -> limited.batches.size() == 1);

        publish("gathered", "a", 1, 2, 3);
        bus.settle();

        assertThat(limited.batches).containsExactly(List.of(1, 2, 3), List.of(1), List.of(2), List.of(3));
    }

    @Test
    void aBatchThatWaitsToFillDoesNotMissItsTurnInTheRate() {
        start("memory", "eda.listeners.gathered.rate=1/15m");

        publish("gathered", "a", 1, 2, 3, 4);
        advanceMinutes(16);

        assertThat(limited.batches).containsExactly(List.of(1, 2, 3), List.of(4));
    }

    @Test
    void aParkedBacklogGoesInBatchesWithoutWaiting() {
        start("database", "eda.listeners.gathered.max-batch=4");
        context.getBean(EdaOperations.class).pause("gathered");
        publish("gathered", "a", 1, 2, 3, 4, 5, 6, 7, 8, 9);
        advanceMinutes(11);

        context.getBean(EdaOperations.class).resume("gathered");
        bus.settle();

        assertThat(limited.batches).containsExactly(List.of(1, 2, 3, 4), List.of(5, 6, 7, 8), List.of(9));
    }

    @ParameterizedTest
    @ValueSource(strings = {"memory", "executor", "database"})
    void aBatchIsPutOffAsAWhole(String provider) {
        start(provider);
        probe.does((step, delivery) -> {
            throw new RetryAfterException(Duration.ofHours(10));
        });

        publish("bulk", "a", 0, 1, 2);
        advanceMinutes(1);
        assertThat(limited.batches).hasSize(1);
        bus.advance(Duration.ofHours(20));

        assertThat(limited.batches).contains(List.of(1, 2));
        assertThat(dead())
                .extracting(entry -> entry.envelope().payloadAs(Step.class).n())
                .startsWith(1);
    }

    @Test
    void aListenerThatKeepsAskingForNoDelayIsSlowedDown() {
        start("memory");
        probe.does((step, delivery) -> {
            throw new RetryAfterException(Duration.ofSeconds(-1));
        });

        publish("bulk", "a", 1);
        bus.settle();
        probe.recovers();
        bus.awaitIdle();

        assertThat(probe.handled("a")).containsExactly(1);
    }

    @Test
    void aPublisherThatAwaitsTheListenersIsNotKeptWaitingByOneThatPutsItsEventOff() {
        start("memory");
        probe.does((step, delivery) -> {
            throw new RetryAfterException(Duration.ofHours(1));
        });
        Publisher publisher = context.getBean(Engine.class).pipeline();
        Outgoing event = publisher.prepare(
                EventEnvelope.builder("steps", "bulk").payload(new Step("a", 1)).build());

        assertThatThrownBy(() -> publisher.targetOf("steps").acceptDurably(event))
                .hasCauseInstanceOf(RetryAfterException.class);
        assertThat(dead()).isEmpty();
    }

    private static void awaitInterrupt() {
        assertThatThrownBy(() -> new CountDownLatch(1).await(30, TimeUnit.SECONDS))
                .isInstanceOf(InterruptedException.class);
    }
}
