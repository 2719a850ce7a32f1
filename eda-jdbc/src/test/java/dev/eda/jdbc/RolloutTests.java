package dev.eda.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.eda.DeadLetterFilter;
import dev.eda.DeadLetters;
import dev.eda.EdaListener;
import dev.eda.EdaOperations;
import dev.eda.EventEnvelope;
import dev.eda.EventPublisher;
import dev.eda.test.TestBus;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.stereotype.Component;

/** An old and a new version of one application, together and one after the other. */
@ExtendWith(OutputCaptureExtension.class)
class RolloutTests {

    @RegisterExtension
    final Apps apps = new Apps();

    private final Queue<String> heard = new ConcurrentLinkedQueue<>();

    @Component("shipping")
    record Old(Apps.Heard heard) {

        @EdaListener("placed")
        void on(EventEnvelope event) {
            assertThat(event.payload()).doesNotContainKey("bad");
            heard.add("on", event);
        }
    }

    /** One listener hears a new type, and there is a new listener. */
    @Component("shipping")
    record Extended(Apps.Heard heard) {

        @EdaListener({"placed", "amended"})
        void on(EventEnvelope event) {
            heard.add("on", event);
        }

        @EdaListener("paid")
        void onPaid(EventEnvelope event) {
            heard.add("onPaid", event);
        }
    }

    @Component("dispatch")
    record Renamed(Apps.Heard heard) {

        @EdaListener(value = "placed", aliases = "shipping.on")
        void ship(EventEnvelope event) {
            heard.add("ship", event);
        }
    }

    @Component("shipping")
    record RenamedWithoutAlias(Apps.Heard heard) {

        @EdaListener("placed")
        void ship(EventEnvelope event) {
            heard.add("ship", event);
        }
    }

    @Component("shipping")
    record Narrowed() {
        @EdaListener("amended")
        void on() {}
    }

    @Test
    void aListenerThatNoLongerHearsATypeKeepsItsFailedEventsAsDeadLetters() {
        String url = Databases.H2.create();
        try (ConfigurableApplicationContext old =
                apps.start(url, heard, List.of(Old.class), "eda.retries=1", "eda.retry-delay=1h")) {
            publish(old, "placed", "a", Map.of("n", 1, "bad", true));
            TestBus.of(old).settle();
        }

        try (ConfigurableApplicationContext narrowed = start(url, Narrowed.class)) {
            DeadLetters deadLetters = narrowed.getBean(DeadLetters.class);
            TestBus.of(narrowed).advance(Duration.ofHours(2));
            assertThat(deadLetters.count(DeadLetterFilter.all()))
                    .as("After its retry")
                    .isOne();
            deadLetters.replay(DeadLetterFilter.all());
            TestBus.of(narrowed).settle();
            assertThat(deadLetters.count(DeadLetterFilter.all()))
                    .as("After a replay")
                    .isOne();
        }

        ConfigurableApplicationContext widened = start(url, Extended.class);
        widened.getBean(DeadLetters.class).replay(DeadLetterFilter.all());
        TestBus.of(widened).awaitIdle();
        assertThat(heard).containsExactly("on 1");
    }

    @ParameterizedTest
    @EnumSource
    void anOldInstanceKeepsEventsForNewListenersAndTypesInOrder(Databases database) {
        String url = database.create();
        ConfigurableApplicationContext old = start(url, Old.class);
        ConfigurableApplicationContext next = start(url, Extended.class);
        List<String> types = List.of("placed", "paid", "placed", "amended", "placed");
        for (int key = 0; key < 32; key++) {
            for (int i = 0; i < types.size(); i++) {
                publish(next, types.get(i), "k" + key, Map.of("n", key + "." + i));
            }
        }
        await().until(() -> Apps.count(Apps.jdbc(url), "eda_parked") > 0);
        old.close();

        await().atMost(Duration.ofSeconds(30)).until(() -> {
            TestBus.of(next).advance(Duration.ofSeconds(5));
            return heard.size() >= 160;
        });
        for (int key = 0; key < 32; key++) {
            String n = " " + key + ".";
            assertThat(heard)
                    .filteredOn(line -> line.contains(n))
                    .containsExactly("on" + n + 0, "onPaid" + n + 1, "on" + n + 2, "on" + n + 3, "on" + n + 4);
        }
    }

    @Test
    void eventsAreKeptForANewVersionThatIsRestarting() {
        String url = Databases.H2.create();
        ConfigurableApplicationContext old = start(url, Old.class);
        start(url, Extended.class).close();
        publish(old, "paid", "a", Map.of("n", 1));
        publish(old, "placed", "a", Map.of("n", 2));
        await().untilAsserted(() -> assertThat(heard).containsExactly("on 2"));

        old.close();
        TestBus.of(start(url, Extended.class)).awaitIdle();
        assertThat(heard).containsExactly("on 2", "onPaid 1");
    }

    @Test
    void aRenamedListenerRunsEachEventOnceWhileBothVersionsAreUp() {
        String url = Databases.H2.create();
        ConfigurableApplicationContext old = start(url, Old.class);
        start(url, Renamed.class);
        await().until(() ->
                Apps.jdbc(url).queryForObject("select count(distinct owner) from eda_cursor", Integer.class) == 2);
        IntStream.range(0, 64).forEach(n -> publish(old, "placed", "k" + n, Map.of("n", n)));

        await().until(() -> heard.size() == 64);
        assertThat(heard).anyMatch(line -> line.startsWith("on")).anyMatch(line -> line.startsWith("ship"));
        assertThat(Apps.count(Apps.jdbc(url), "eda_parked")).isZero();
    }

    @ParameterizedTest
    @EnumSource
    void anAliasDrainsWhatTheOldNameLeftAndOrphansAreReported(Databases database, CapturedOutput output) {
        String url = database.create();
        ConfigurableApplicationContext old = start(url, Old.class);
        publish(old, "placed", "a", Map.of("n", 1, "bad", true));
        publish(old, "placed", "a", Map.of("n", 2));
        TestBus.of(old).settle();
        old.close();

        ConfigurableApplicationContext careless = start(url, RenamedWithoutAlias.class);
        publish(careless, "placed", "a", Map.of("n", 3));
        TestBus.of(careless).settle();
        assertThat(output).contains("2 parked event(s) for the listener 'shipping.on'");
        assertThat(heard).containsExactly("ship 3");
        careless.close();

        ConfigurableApplicationContext renamed = start(url, Renamed.class);
        publish(renamed, "placed", "a", Map.of("n", 4));
        TestBus.of(renamed).settle();
        assertThat(heard).containsExactly("ship 3");
        renamed.getBean(DeadLetters.class).replay(DeadLetterFilter.all());
        TestBus.of(renamed).awaitIdle();
        assertThat(heard).containsExactly("ship 3", "ship 1", "ship 2", "ship 4");
    }

    @Test
    void aRenamedListenerKeepsItsPauseAndItsDeadLetters() {
        String url = Databases.H2.create();
        try (ConfigurableApplicationContext old = start(url, Old.class)) {
            publish(old, "placed", "a", Map.of("n", 1, "bad", true));
            TestBus.of(old).settle();
            old.getBean(EdaOperations.class).pause("shipping.on");
        }

        ConfigurableApplicationContext renamed = start(url, Renamed.class);
        EdaOperations operations = renamed.getBean(EdaOperations.class);
        publish(renamed, "placed", "b", Map.of("n", 2));
        await().until(() -> Apps.count(Apps.jdbc(url), "eda_parked") == 2);
        assertThat(heard).isEmpty();

        operations.resume("dispatch.ship");
        await().until(() -> heard.contains("ship 2"));
        DeadLetterFilter byNewId = DeadLetterFilter.all().listener("dispatch.ship");
        assertThat(renamed.getBean(DeadLetters.class).discard(byNewId)).isZero();
        assertThat(renamed.getBean(DeadLetters.class).replay(byNewId)).isOne();
        await().until(() -> heard.contains("ship 1"));
    }

    private ConfigurableApplicationContext start(String url, Class<?> version) {
        return apps.start(url, heard, List.of(version));
    }

    private static void publish(BeanFactory context, String type, String key, Map<String, ?> payload) {
        context.getBean(EventPublisher.class)
                .publish(EventEnvelope.builder("orders", type)
                        .key(key)
                        .payload(payload)
                        .build());
    }
}
