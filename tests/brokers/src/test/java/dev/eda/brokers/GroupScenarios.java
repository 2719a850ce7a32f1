package dev.eda.brokers;

import static dev.eda.brokers.BrokerScenarios.upTo;
import static dev.eda.brokers.Site.numbers;
import static dev.eda.brokers.Site.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.eda.DeadLetterFilter;
import dev.eda.DeadLetters;
import dev.eda.EventEnvelope;
import dev.eda.EventPublishException;
import dev.eda.EventTooLargeException;
import dev.eda.brokers.Site.App;
import dev.eda.brokers.Site.Broadcast;
import dev.eda.brokers.Site.Everything;
import dev.eda.brokers.Site.Latest;
import dev.eda.brokers.Site.Steps;
import dev.eda.test.conformance.Step;
import dev.eda.testbed.ChildJvm;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.springframework.transaction.support.TransactionTemplate;

/** Destinations, groups and instances. */
interface GroupScenarios extends BrokerScenarios {

    @Test
    default void keepsEventsForAGroupThatComesLater() {
        startPublisher().publish("a", 1, 2, 3);

        App late = start(Steps.class);
        late.awaitIdle();

        assertThat(late.probe.handled("a")).containsExactly(1, 2, 3);
    }

    @Test
    default void hearsANewDestinationWithinSeconds() {
        App listener = start(Everything.class);
        App publisher = startPublisher();

        publisher.events().publish("brand.new", "thing", Map.of("n", 1));

        soon().atMost(Duration.ofSeconds(8)).until(() -> numbers(listener.heard), List.of(1)::equals);
    }

    @Test
    default void givesEveryGroupTheFirstEventsOfANewDestination() {
        List<App> groups = List.of(
                start(Everything.class, "eda.group=one"),
                start(Everything.class, "eda.group=other"),
                start(Latest.class));
        App publisher = startPublisher();

        upTo(20).forEach(n -> publisher.events().publish(thing("fresh", n)));

        soon().until(() -> groups.stream().allMatch(app -> numbers(app.heard).contains(20)));
        assertThat(groups).allSatisfy(app -> assertThat(numbers(app.heard)).isEqualTo(upTo(20)));
    }

    @Test
    default void keepsANewDestinationsEventsForGroupsThatAreDown() {
        List<Supplier<App>> groups = List.of(
                () -> start(Latest.class),
                () -> start(Everything.class, "eda.group=one"),
                () -> start(Everything.class, "eda.group=other"));
        groups.forEach(group -> group.get().close());
        App publisher = startPublisher();
        publisher.events().publishAll(List.of(thing("fresh", 1), thing("fresh", 2)));

        List<App> again = groups.stream().map(Supplier::get).toList();
        publisher.events().publish(thing("fresh", 3));

        soon().until(() -> again.stream().allMatch(app -> numbers(app.heard).contains(3)));
        assertThat(again).allSatisfy(app -> assertThat(numbers(app.heard)).containsExactly(1, 2, 3));
    }

    static EventEnvelope thing(String destination, int n) {
        return EventEnvelope.builder(destination, "thing")
                .key("a")
                .payload(Map.of("n", n))
                .build();
    }

    @Test
    default void givesEachGroupAndEachBroadcastListenerEveryEvent() {
        App one = start(Steps.class, "eda.group=one");
        App other = start(Steps.class, "eda.group=other");
        App publisher = startPublisher();
        publisher.publish("a", 1);
        List<App> broadcasts = List.of(start(Broadcast.class), start(Broadcast.class));

        publisher.publish("a", 2);
        publisher.events().publish("fresh", "thing", Map.of("n", 3));

        soon().untilAsserted(() -> {
            assertThat(one.probe.handled("a")).containsExactly(1, 2);
            assertThat(other.probe.handled("a")).containsExactly(1, 2);
            assertThat(broadcasts)
                    .allSatisfy(app -> assertThat(numbers(app.heard)).containsExactlyInAnyOrder(2, 3));
        });
    }

    @Test
    default void startsAGroupAtTheEndOnlyOnce() {
        App publisher = startPublisher();
        publisher.publish("a", 1);
        start(Latest.class).close();
        publisher.publish("a", 2);

        App again = start(Latest.class);
        again.awaitIdle();

        assertThat(numbers(again.heard)).containsExactly(2);
    }

    @Test
    default void spreadsWorkAndKeepsEachKeysOrderWhileInstancesComeAndGo() {
        Map<String, Queue<Integer>> seen = new ConcurrentHashMap<>();
        App publisher = startPublisher();
        AtomicInteger rounds = new AtomicInteger();
        Runnable publishRound = () -> {
            int n = rounds.incrementAndGet();
            publisher
                    .events()
                    .publishAll(IntStream.range(0, 40)
                            .mapToObj(key -> new Step("k" + key, n))
                            .toList());
        };
        Supplier<App> instance = () -> {
            App app = start(Steps.class, "eda.consumers.enabled=true");
            app.probe.does((step, context) -> seen.computeIfAbsent(step.key(), key -> new ConcurrentLinkedQueue<>())
                    .add(step.n()));
            return app;
        };
        App first = instance.get();
        App second = instance.get();

        soon().until(() -> {
            publishRound.run();
            return !first.probe.handled().isEmpty() && !second.probe.handled().isEmpty();
        });
        CompletableFuture<Void> closed = CompletableFuture.runAsync(first::close);
        soon().until(() -> {
            publishRound.run();
            return closed.isDone();
        });
        publishRound.run();

        // Nothing crashed, so nothing comes twice either.
        soon().untilAsserted(() -> assertThat(seen.values())
                .hasSize(40)
                .allSatisfy(order -> assertThat(order).containsExactlyElementsOf(upTo(rounds.get()))));
    }

    @Test
    default void leavesAWaitingRetryToTheNextOwner() {
        App first = start(Steps.class, "eda.retries=3", "eda.retry-delay=1h");
        first.probe.failsOn(step -> step.n() == 1);
        first.publish("a", 1, 2);
        soon().until(() -> !first.probe.attempts().isEmpty());

        long before = System.nanoTime();
        first.close();
        assertThat(Duration.ofNanos(System.nanoTime() - before)).isLessThan(Duration.ofSeconds(20));
        App next = start(Steps.class);
        next.awaitIdle();

        assertThat(first.probe.handled()).isEmpty();
        assertThat(next.probe.handled("a")).containsExactly(1, 2);
    }

    @Test
    default void replaysFromAnInstanceThatOnlyPublishesAndToNoOtherGroup() {
        App failing = start(Steps.class);
        App other = start(Steps.class, "eda.group=other");
        App admin = startPublisher("eda.group=app", "eda.consumers.enabled=false");
        failing.probe.failsOn(step -> true);
        admin.publish("a", 1, 2, 3);
        soon().until(() -> admin.dead().size() == 3);
        failing.probe.recovers();

        assertThat(admin.bean(DeadLetters.class).discard(admin.dead().get(1).id()))
                .isTrue();
        assertThat(admin.bean(DeadLetters.class).replay(DeadLetterFilter.all())).isEqualTo(2);

        failing.awaitIdle();
        other.awaitIdle();
        assertThat(failing.probe.handled("a")).containsExactly(1, 3);
        assertThat(other.probe.handled("a")).containsExactly(1, 2, 3);
    }

    @Test
    default void keepsAReplayWhoseListenerIsGoneAsADeadLetter() {
        App failing = start(Steps.class);
        failing.probe.failsOn(step -> true);
        failing.publish("a", 1);
        soon().until(() -> failing.dead().size() == 1);
        failing.close();
        App renamed = start(Everything.class);

        renamed.bean(DeadLetters.class).replay(DeadLetterFilter.all());

        soon().untilAsserted(() -> assertThat(renamed.dead()).singleElement().satisfies(entry -> {
            assertThat(entry.exceptionMessage()).contains("no listener 'steps'");
            assertThat(entry.envelope().payloadAs(Step.class)).isEqualTo(new Step("a", 1));
        }));
    }

    @Test
    default void drainsABacklogOfLargeEventsInOrder() {
        App publisher = startPublisher("eda.destinations.steps.partitions=1");
        String text = "x".repeat(200_000);
        publisher
                .events()
                .publishAll(upTo(60).stream()
                        .map(n -> EventEnvelope.builder("steps", "step")
                                .key("a")
                                .payload(Map.of("key", "a", "n", n, "text", n < 50 ? text : ""))
                                .build())
                        .toList());

        App listener = start(Steps.class);
        listener.awaitIdle();

        assertThat(listener.probe.handled("a")).isEqualTo(upTo(60));
    }

    @Test
    default void drainsMoreLargeEventsThanItsHeapHolds() {
        App publisher = startPublisher("eda.max-event-size=6MB");
        // The small ones come first, so that nothing can be learned from them about the size of the rest.
        for (int n = 0; n < 48; n++) {
            publisher
                    .events()
                    .publish(EventEnvelope.builder("large", "thing")
                            .key("k" + n)
                            .payload(Map.of("text", "x".repeat(n < 20 ? 1 : 5_000_000)))
                            .build());
        }
        Map<String, String> properties = Site.properties(server());
        properties.putAll(Map.of("eda.namespace", site().namespace, "spring.application.name", "small"));

        ChildJvm small = site().keep(ChildJvm.start(
                SmallHeap.class,
                ChildJvm.quickStart("-Xmx128m", "-XX:+ExitOnOutOfMemoryError"),
                properties.entrySet().stream().map(property -> "--" + property).toArray(String[]::new)));

        small.awaitOutput("Handled 48 events");
        assertThat(small.output()).doesNotContain("OutOfMemoryError");
    }

    @Test
    default void refusesBadNamesAndSizesBeforeTheCommit() {
        App app = startPublisher(site().withDatabase());

        app.bean(TransactionTemplate.class).executeWithoutResult(transaction -> {
            for (String name : List.of("has space", "_own", "a:b", "é", "x".repeat(101))) {
                assertThatThrownBy(() -> app.events().publish(name, "thing", Map.of()))
                        .isInstanceOf(IllegalArgumentException.class)
                        .hasMessageContaining(name);
            }
            assertThatThrownBy(() -> app.events().publish("big", "thing", Map.of("text", "x".repeat(17 << 20))))
                    .isInstanceOf(EventTooLargeException.class);
        });

        assertThat(app.outboxRows()).isZero();
        assertThatThrownBy(() -> start(Steps.class, "eda.group=My App"))
                .hasStackTraceContaining("The group 'My App' can't be named");
        assertThatThrownBy(() -> start(Steps.class, "eda.namespace=a.b")).hasStackTraceContaining("no dot");
    }

    @Test
    default void keepsThePartitionCountThatADestinationWasCreatedWith() {
        startPublisher("eda.destinations.steps.partitions=3").close();

        assertThatThrownBy(() -> start(Steps.class, "eda.destinations.steps.partitions=4"))
                .hasStackTraceContaining("was created with 3");
        App unaware = start(Steps.class);
        IntStream.range(0, 30).forEach(n -> unaware.publish("k" + n, n));
        unaware.awaitIdle();

        assertThat(unaware.probe.handled()).hasSize(30);
    }

    @Test
    default void namesWhatIsMissingWithCreationOff() {
        assertThatThrownBy(() -> start(Steps.class, "eda.create-destinations=false"))
                .hasStackTraceContaining("The destination 'steps' needs")
                .hasStackTraceContaining("The destination '_dead.app' needs")
                .hasStackTraceContaining("The destination '_group.app' needs")
                .hasStackTraceContaining("eda.create-destinations=true");

        App publisher = startPublisher("eda.create-destinations=false");
        assertThatThrownBy(() -> publisher.publish("a", 1))
                .isInstanceOf(EventPublishException.class)
                .hasMessageContaining("The destination 'steps' needs");
    }

    @Test
    default void refusesToLeaveUnreadEventsOnTheBroker() {
        start(Steps.class, site().withDatabase()).close();
        startPublisher().publish("a", 1, 2, 3);

        assertThatThrownBy(() -> start(Steps.class, site().withDatabase(), "eda.destinations.steps.provider=database"))
                .hasStackTraceContaining(
                        "'steps' now uses database, but 3 of its events are still waiting on " + server().provider());

        App old = start(Steps.class, site().withDatabase());
        old.awaitIdle();
        old.close();
        App moved = start(Steps.class, site().withDatabase(), "eda.provider=database");
        moved.publish("a", 4);
        moved.awaitIdle();
        assertThat(old.probe.handled("a")).containsExactly(1, 2, 3);
        assertThat(moved.probe.handled("a")).containsExactly(4);
    }
}
