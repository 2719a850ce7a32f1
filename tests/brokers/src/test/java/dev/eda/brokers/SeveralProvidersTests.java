package dev.eda.brokers;

import static dev.eda.brokers.Site.numbers;
import static dev.eda.brokers.Site.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.eda.DeadLetterFilter;
import dev.eda.DeadLetters;
import dev.eda.EventEnvelope;
import dev.eda.MessageKey;
import dev.eda.brokers.Site.App;
import dev.eda.brokers.Site.Everything;
import dev.eda.brokers.Site.Steps;
import dev.eda.test.conformance.Step;
import dev.eda.test.conformance.Threads;
import dev.eda.testbed.BrokerServer;
import dev.eda.testbed.RedisServer;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.transaction.support.TransactionTemplate;

/** Several providers in one application, and moving between them. */
class SeveralProvidersTests {

    @RegisterExtension
    final Site site = new Site();

    /** Here, no assertion on an exception can catch the skip. */
    @BeforeEach
    void skipWithoutTheBrokers() {
        List.of("redis", "rabbitmq").forEach(BrokerServer::shared);
    }

    @Test
    void commitsToEveryProviderOrToNoneAndListsEachDeadLetterOnce() {
        App app = start(
                List.of(Steps.class),
                site.withDatabase(),
                "eda.provider=database",
                "eda.destinations.k.provider=kafka",
                "eda.destinations.r.provider=RabbitMQ",
                "eda.destinations.r.partitions=1",
                "eda.destinations.s.provider=redis",
                "eda.destinations.m.provider=memory");
        List<String> destinations = List.of("steps", "k", "r", "s", "m");
        app.probe.failsOn(step -> step.n() == 2);

        for (int n : List.of(0, 1, 2)) {
            app.bean(TransactionTemplate.class).executeWithoutResult(transaction -> {
                destinations.forEach(
                        destination -> app.events().publish(destination, "step", new Step(destination, n)));
                if (n == 0) {
                    transaction.setRollbackOnly();
                }
            });
        }
        soon().until(() -> app.dead().size() == 5);
        app.probe.recovers();

        assertThat(app.bean(DeadLetters.class).replay(DeadLetterFilter.all())).isEqualTo(5);
        app.awaitIdle();
        assertThat(destinations)
                .allSatisfy(destination ->
                        assertThat(app.probe.handled(destination)).containsExactly(1, 2));
    }

    @Test
    void refusesToLeaveUnreadParkedOrDelayedEventsInTheDatabase() {
        App old = start(List.of(Steps.class), site.withDatabase(), "eda.provider=database");
        old.probe.failsOn(step -> true);
        old.publish("a", 1);
        soon().until(() -> old.dead().size() == 1);
        old.events().stop();
        old.publish("b", 2);
        old.events()
                .publish(EventEnvelope.builder("steps", "step")
                        .deliverAt(Instant.now().plus(Duration.ofDays(1)))
                        .build());
        old.close();

        assertThatThrownBy(() -> start(List.of(Steps.class), site.withDatabase()))
                .hasStackTraceContaining("'steps' now uses redis, but 3 of its events are still waiting on database")
                .hasStackTraceContaining("eda.leave-backlog-on=database");

        App moved = start(List.of(Steps.class), site.withDatabase(), "eda.leave-backlog-on=Database");
        moved.publish("c", 3);
        soon().until(() -> moved.probe.handled("c"), List.of(3)::equals);
    }

    @Test
    void refusesAMoveBetweenBrokersWithoutADatabaseToo() {
        App old = start(List.of(Steps.class));
        old.probe.failsOn(step -> true);
        old.publish("a", 1);
        soon().until(() -> old.dead().size() == 1);
        old.events().stop();
        old.publish("a", 2);
        old.close();

        assertThatThrownBy(() -> start(List.of(Steps.class), "eda.provider=kafka"))
                .hasStackTraceContaining("now uses kafka, but 2 of its events are still waiting on redis");
    }

    @Test
    void refusesAMoveFromABrokerThatCannotBeAsked() {
        RedisServer gone = site.keep(RedisServer.start());
        site.start(gone, List.of(Steps.class), site.withDatabase()).close();
        gone.kill();

        assertThatThrownBy(() -> site.start(gone, List.of(Steps.class), site.withDatabase(), "eda.provider=database"))
                .hasStackTraceContaining("can't tell whether events are left on redis");
    }

    @Test
    void relaysForAnotherInstanceWithoutDuplicates() {
        List<App> publishers = List.of(start(List.of(), site.withDatabase()), start(List.of(), site.withDatabase()));
        App listener = start(List.of(Everything.class), "spring.application.name=listener");

        Threads.inParallel(
                2,
                number -> BrokerScenarios.upTo(200)
                        .forEach(n -> publishers.get(number).publish("k" + number, n)));
        publishers.forEach(App::awaitIdle);

        soon().until(() -> listener.heard.size() >= 400);
        listener.awaitIdle();
        assertThat(Stream.of("k0", "k1"))
                .allSatisfy(key -> assertThat(numbers(listener.heard.stream()
                                .filter(event -> MessageKey.of(key).equals(event.key()))
                                .toList()))
                        .isEqualTo(BrokerScenarios.upTo(200)));
    }

    @Test
    void keepsWhatCommittedWithoutAnOutboxUntilTheBrokerIsBack() {
        RedisServer server = site.keep(RedisServer.start());
        server.kill();
        App app = site.start(
                server, List.of(Steps.class), "spring.datasource.url=" + Site.h2(), "eda.jdbc.enabled=false");

        BrokerScenarios.upTo(20)
                .forEach(n ->
                        app.bean(TransactionTemplate.class).executeWithoutResult(transaction -> app.publish("a", n)));
        assertThat(app.health().getDetails().toString()).contains("waiting in memory");
        server.restart();
        app.publish("a", 21);

        soon().until(() -> app.probe.handled("a"), BrokerScenarios.upTo(21)::equals);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "eda.provider=                       | is on the class path, and no provider is named",
                "eda.destinations.x.format=raw       | only for a foreign destination",
                "eda.destinations.x.format=xml       | Use raw",
                "eda.destinations.x.format=avro      | dev.eda:eda-avro",
                "eda.destinations.x.type-header=kind | only for plain JSON",
                "eda.destinations[a/b].partitions=2  | can't be named on redis",
                "spring.data.redis.cluster.nodes=${spring.data.redis.host}:${spring.data.redis.port} | Redis Cluster"
            })
    void explainsAMistake(String property, String message) {
        assertThatThrownBy(() -> start(List.of(Steps.class), property)).hasStackTraceContaining(message);
    }

    /** On Redis by default, and with every broker's address. */
    private App start(List<Class<?>> listeners, String... properties) {
        Stream<String> addresses = Stream.of("kafka", "rabbitmq")
                .flatMap(name -> BrokerServer.shared(name).properties().entrySet().stream())
                .map(Object::toString);
        return site.start(
                BrokerServer.shared("redis"),
                listeners,
                Stream.concat(addresses, Stream.of(properties)).toArray(String[]::new));
    }
}
