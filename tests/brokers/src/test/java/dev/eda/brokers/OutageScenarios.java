package dev.eda.brokers;

import static dev.eda.brokers.BrokerScenarios.upTo;
import static dev.eda.brokers.Site.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import dev.eda.EventEnvelope;
import dev.eda.EventPublishException;
import dev.eda.brokers.Site.App;
import dev.eda.brokers.Site.Steps;
import dev.eda.test.conformance.Step;
import dev.eda.testbed.BrokerServer;
import dev.eda.testbed.KafkaServer;
import dev.eda.testbed.SilentProxy;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.boot.health.contributor.Status;
import org.springframework.dao.DataAccessException;
import org.springframework.transaction.support.TransactionTemplate;

/** A broker that is down, and a destination that is. */
interface OutageScenarios extends BrokerScenarios {

    @Test
    @Tag("faults")
    default void startsAndCommitsWithoutTheBrokerAndDrainsInOrderAfterwards() {
        BrokerServer server = privateServer();
        server.kill();
        App app = site().start(server, List.of(Steps.class), site().withDatabase());
        App alone = site().start(server, List.of(), "spring.application.name=alone");

        upTo(50).forEach(n ->
                app.bean(TransactionTemplate.class).executeWithoutResult(transaction -> app.publish("a", n)));
        assertThatThrownBy(() -> alone.publish("b", 1))
                .isInstanceOf(EventPublishException.class)
                .hasMessageContaining("didn't confirm");
        assertThat(app.outboxRows()).isEqualTo(50);
        soon().until(() -> alone.health().getStatus(), Status.DOWN::equals);
        soon().until(() -> app.health().getStatus(), Status.DOWN::equals);
        server.restart();

        soon().until(() -> app.probe.handled("a"), upTo(50)::equals);
        soon().until(() -> app.health().getStatus(), Status.UP::equals);
        alone.publish("b", 2);
        soon().until(() -> app.probe.handled("b"), List.of(2)::equals);
    }

    @Test
    @Tag("faults")
    default void losesNothingThatWasConfirmedWhenTheBrokerIsKilledUnderLoadWithNoDatabase() {
        BrokerServer server = privateServer();
        App app = site().start(
                        server,
                        List.of(Steps.class),
                        "eda.destinations.steps.partitions=2",
                        "eda.retries=1",
                        "eda.retry-delay=1ms");
        app.probe.failsOn(step -> step.n() % 100 == 0);
        Set<Step> confirmed = ConcurrentHashMap.newKeySet();
        AtomicBoolean enough = new AtomicBoolean();
        List<Thread> publishers = IntStream.range(0, 4)
                .mapToObj(thread -> new Thread(() -> {
                    AtomicInteger n = new AtomicInteger();
                    // The deadlines are those below, which don't count the time that the server takes to start.
                    soon().forever()
                            .pollInSameThread()
                            .pollInterval(Duration.ofMillis(2))
                            .until(() -> {
                                Step step = new Step("k" + thread, n.incrementAndGet());
                                if (isConfirmed(app, step)) {
                                    confirmed.add(step);
                                }
                                return enough.get();
                            });
                }))
                .toList();
        publishers.forEach(Thread::start);
        try {
            // RabbitMQ 3.10 doesn't recover a queue that was created a moment before it was killed.
            soon().during(Duration.ofSeconds(2)).until(() -> confirmed.size() > 500);

            server.restart();
            int goal = confirmed.size() + 500;
            soon().untilAsserted(() -> assertThat(confirmed.size())
                    .as("confirmed events, with health %s", app.health())
                    .isGreaterThanOrEqualTo(goal));
        } finally {
            enough.set(true);
        }
        soon().until(() -> publishers.stream().noneMatch(Thread::isAlive));

        soon().ignoreException(DataAccessException.class).untilAsserted(() -> {
            Set<Step> accountedFor = new HashSet<>(app.probe.handled());
            app.dead().forEach(entry -> accountedFor.add(entry.envelope().payloadAs(Step.class)));
            assertThat(confirmed.stream().filter(step -> !accountedFor.contains(step)))
                    .isEmpty();
        });
        IntStream.range(0, 4)
                .forEach(thread -> assertThat(app.probe.handled("k" + thread).stream()
                                .distinct()
                                .filter(n -> confirmed.contains(new Step("k" + thread, n)))
                                .toList())
                        .isSorted());
    }

    @Test
    @Tag("faults")
    default void recoversWhenOldConnectionsGoSilent() {
        assertRecoversFromSilence();
    }

    default void assertRecoversFromSilence(String... properties) {
        List<SilentProxy> proxies = new ArrayList<>();
        IntUnaryOperator proxied = target -> {
            proxies.add(site().keep(
                            assertDoesNotThrow(() -> new SilentProxy("tcp://" + BrokerServer.HOST + ":" + target))));
            return URI.create(proxies.get(proxies.size() - 1).url()).getPort();
        };
        // Kafka tells its clients where to connect, so the shared one would lead them past the proxy.
        BrokerServer server =
                server() instanceof KafkaServer ? site().keep(KafkaServer.startBehind(proxied)) : server();
        int port = proxied.applyAsInt(server.port());
        Stream<String> throughProxy = Stream.of(
                        "spring.kafka.bootstrap-servers=" + BrokerServer.HOST + ":" + port,
                        "spring.rabbitmq.port=" + port,
                        "eda.nats.url=nats://" + BrokerServer.HOST + ":" + port,
                        "spring.data.redis.port=" + port)
                .filter(property -> server.properties().containsKey(property.split("=", 2)[0]));
        App app = site().start(
                        server,
                        List.of(Steps.class),
                        Stream.concat(throughProxy, Stream.of(properties)).toArray(String[]::new));
        app.publish("a", 1);
        app.awaitIdle();

        proxies.forEach(SilentProxy::silence);

        // These are more than a socket's buffer takes, so that the write itself blocks.
        Object[] large = upTo(10).stream()
                .map(n -> EventEnvelope.builder("steps", "step")
                        .key("k" + n)
                        .payload(Map.of("key", "k" + n, "n", n, "text", "x".repeat(900_000)))
                        .build())
                .toArray();
        soon().atMost(Duration.ofSeconds(40)).until(() -> {
            if (isConfirmed(app, large)) {
                soon().until(() -> app.probe.handled().stream().distinct().count() == 1 + large.length);
                return true;
            }
            return false;
        });
    }

    private static boolean isConfirmed(App app, Object... events) {
        try {
            app.events().publishAll(List.of(events));
            return true;
        } catch (EventPublishException e) {
            return false;
        }
    }

    @Test
    default void letsNoFailingDestinationHoldUpAnother() {
        String address = site().namespace + "-later";
        plain().createForeign(address);
        App app = start(
                Steps.class,
                site().withDatabase(),
                "eda.destinations.legacy.address=" + address,
                "eda.destinations.legacy.format=raw");
        plain().deleteForeign(address);

        app.events()
                .publishAll(upTo(1_500).stream()
                        .map(n -> EventEnvelope.builder("legacy", "thing")
                                .key("k" + n % 100)
                                .payload(Map.of("n", n))
                                .build())
                        .toList());
        app.publish("a", 1);

        soon().until(() -> app.probe.handled("a"), List.of(1)::equals);
        soon().untilAsserted(() ->
                assertThat(app.health().getDetails().toString()).contains("Events for legacy wait in the outbox"));
        assertThat(plain().foreignExists(address)).isFalse();
        plain().createForeign(address);
        app.awaitIdle();
        assertThat(plain().readForeign(address)).hasSize(1_500);
    }
}
