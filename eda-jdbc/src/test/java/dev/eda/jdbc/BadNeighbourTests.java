package dev.eda.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.eda.DeadLetterFilter;
import dev.eda.DeadLetters;
import dev.eda.DeliveryContext;
import dev.eda.EdaListener;
import dev.eda.EventEnvelope;
import dev.eda.EventPublisher;
import dev.eda.test.conformance.Probe;
import dev.eda.test.conformance.Step;
import dev.eda.workers.EngineClock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.transaction.annotation.Transactional;

/** Whether other listeners and keys go on beside one that is in trouble, at the default settings on PostgreSQL. */
class BadNeighbourTests {

    private static final Duration PATIENCE = Duration.ofSeconds(90);

    @RegisterExtension
    final Apps apps = new Apps();

    private ConfigurableApplicationContext context;
    private Probes probes;

    static class Probes {
        final Probe troubled = new Probe();
        final Probe fast = new Probe();
    }

    record Plain(Probes probes) {
        @EdaListener("plain")
        void on(EventEnvelope event, DeliveryContext delivery) throws Exception {
            probes.troubled.handle(event, delivery);
        }
    }

    record Fast(Probes probes) {
        @EdaListener("fast")
        void on(EventEnvelope event, DeliveryContext delivery) throws Exception {
            probes.fast.handle(event, delivery);
        }
    }

    static class Booking {
        private final Probes probes;

        Booking(Probes probes) {
            this.probes = probes;
        }

        @Transactional
        @EdaListener("booking")
        void troubled(EventEnvelope event, DeliveryContext delivery) throws Exception {
            probes.troubled.handle(event, delivery);
        }

        @Transactional
        @EdaListener(value = "fast", group = "other", start = EdaListener.Start.EARLIEST)
        void fast(EventEnvelope event, DeliveryContext delivery) throws Exception {
            probes.fast.handle(event, delivery);
        }
    }

    @BeforeEach
    void start() {
        context = apps.start(
                Databases.POSTGRESQL.create(),
                new ConcurrentLinkedQueue<>(),
                List.of(Probes.class, Plain.class, Fast.class, Booking.class),
                "eda.retries=2",
                "eda.shutdown-timeout=0",
                "logging.level.dev.eda.deliver=off");
        probes = context.getBean(Probes.class);
    }

    private void publish(String destination, String type, int count, IntFunction<Step> step) {
        context.getBean(EventPublisher.class)
                .publishAll(IntStream.range(0, count)
                        .mapToObj(n -> EventEnvelope.builder(destination, type)
                                .payload(step.apply(n))
                                .build())
                        .toList());
    }

    private void awaitFastListeners() {
        publish("quick", "fast", 1, n -> new Step("fast", n));
        await().atMost(PATIENCE).until(() -> probes.fast.handled().size() == 2);
    }

    private void takes20Millis() {
        probes.troubled.does(
                (step, delivery) -> context.getBean(EngineClock.class).sleep(Duration.ofMillis(20)));
    }

    @ParameterizedTest
    @CsvSource({"booking, 5", "plain, 8"})
    void othersGoOnBesideAListenerThatHangs(String type, int keys) {
        CompletableFuture<Void> release = new CompletableFuture<>();
        apps.keep(() -> release.complete(null));
        probes.troubled.does((step, delivery) -> release.get());
        publish("steps", type, 20, n -> new Step("k" + n, n));
        await().atMost(PATIENCE).until(() -> probes.troubled.attempts().size() >= keys);

        awaitFastListeners();

        assertThat(probes.troubled.handled()).isEmpty();
    }

    @Test
    void aFastListenerPassesASlowOnesBacklog() {
        takes20Millis();
        publish("steps", "plain", 50_000, n -> new Step("k" + n % 1_000, n));

        awaitFastListeners();

        assertThat(probes.troubled.handled().size()).isLessThan(25_000);
    }

    @Test
    void otherKeysOfItsPartitionPassAHotKey() {
        takes20Millis();
        publish("steps", "plain", 100_000, n -> new Step("hot", n));

        // So many keys reach every partition.
        publish("steps", "plain", 100, n -> new Step("k" + n, n));
        await().atMost(PATIENCE)
                .until(() -> probes.troubled.handled().stream()
                                .filter(step -> !step.key().equals("hot"))
                                .count()
                        == 100);

        List<Integer> hot = probes.troubled.handled("hot");
        assertThat(hot)
                .hasSizeLessThan(10_000)
                .isEqualTo(IntStream.range(0, hot.size()).boxed().toList());
    }

    @Test
    void goodEventsFlowBetweenBadOnesWhichReachTheirDeadLetters() {
        probes.troubled.failsOn(step -> step.n() < 60 || step.n() >= 160);

        publish("steps", "plain", 60, n -> new Step("k" + n, n));
        await().atMost(PATIENCE).until(() -> probes.troubled.attempts().size() >= 50);
        publish("steps", "plain", 160, n -> new Step("k" + (60 + n), 60 + n));

        await().atMost(PATIENCE).untilAsserted(() -> {
            assertThat(probes.troubled.handled()).hasSize(100);
            assertThat(context.getBean(DeadLetters.class).count(DeadLetterFilter.all()))
                    .isEqualTo(120);
        });
    }
}
