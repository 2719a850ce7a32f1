package dev.eda.consume;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.eda.EventEnvelope;
import dev.eda.codec.JsonEventSerializer;
import dev.eda.codec.Payloads;
import dev.eda.codec.Upcasters;
import dev.eda.deliver.Backoff;
import dev.eda.deliver.CircuitBreaker;
import dev.eda.deliver.ConsumerContext;
import dev.eda.deliver.DeadLetterNotices;
import dev.eda.deliver.DeadLetterReporter;
import dev.eda.deliver.EventReader;
import dev.eda.deliver.MemoryDeadLetters;
import dev.eda.deliver.RetrySettings;
import dev.eda.deliver.Watchdog;
import dev.eda.listener.ListenerRegistry;
import dev.eda.listener.Route;
import dev.eda.schedule.Scheduler;
import dev.eda.schedule.Task;
import dev.eda.spi.EventPattern;
import dev.eda.spi.Listener;
import dev.eda.spi.Monitor;
import dev.eda.spi.Selector;
import dev.eda.spi.Subscriber;
import dev.eda.spi.Tenants;
import dev.eda.store.LeaseStore;
import dev.eda.store.ParkedEvent;
import dev.eda.store.Storage;
import dev.eda.transport.Message;
import dev.eda.transport.Partition;
import dev.eda.transport.Received;
import dev.eda.workers.EngineClock;
import dev.eda.workers.ManualPlatform;
import dev.eda.workers.Workers;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.util.Assert;
import tools.jackson.databind.json.JsonMapper;

/** The test's thread plays the consumer's, on one partition. The scheduler and the parking's writer are real. */
class ParkingStrategyTests {

    private static final Partition PARTITION = new Partition("orders", 0);
    private static final JsonEventSerializer JSON = new JsonEventSerializer(JsonMapper.shared());

    private final ManualPlatform platform = new ManualPlatform();
    private final EngineClock clock = new EngineClock(platform);
    private final Workers workers = new Workers(clock);
    private final Scheduler scheduler = new Scheduler(workers, workers.listenerThreads(), Scheduler.Shares.UNLIMITED);
    private final Windows windows = new Windows(workers, scheduler);
    private final ListenerRegistry listeners = new ListenerRegistry();
    private final ListParking parking = new ListParking();
    private final ConsumerContext context = context();
    private final List<String> handled = new CopyOnWriteArrayList<>();
    private final Semaphore server = new Semaphore(0);
    private ParkingStrategy strategy;
    private long position;

    @AfterEach
    void stop() {
        server.release(10_000);
        workers.close();
    }

    @Test
    void aFailureIsParkedWithTheRestOfItsKeyAndRunsInOrderWhenItIsDue() {
        listen("mailer", false, (events, attempt) -> {
            Assert.state(attempt.attempt() > 1 || !events.get(0).eventId().equals("a1"), "The server is down");
            handled.add(events.get(0).eventId());
        });

        fetch("a1", "a2", "b1", "a3");

        await().until(() -> window().bytes() == 0);
        assertThat(window().takeFinished()).isEqualTo(3);
        assertThat(parkedIds()).containsExactly("a1", "a2", "a3");
        assertThat(handled).containsExactly("b1");

        clock.advance(Duration.ofSeconds(1));
        consumeUntil(() -> parking.rows().isEmpty());
        assertThat(handled).containsExactly("b1", "a1", "a2", "a3");
    }

    @Test
    void aHungListenersBacklogIsParkedInBulkAndFreesTheWindow() {
        listen("hung", false, (events, attempt) -> {
            server.acquire();
            handled.add(events.get(0).eventId());
        });
        listen("quick", false, (events, attempt) -> {});
        String[] ids = IntStream.range(0, 1_000)
                .mapToObj(n -> (char) ('a' + n % 4) + "%04d".formatted(n))
                .toArray(String[]::new);

        fetch(ids);
        await().until(() -> server.getQueueLength() == 2 && !scheduler.loads().containsKey("quick"));
        consumeUntil(() -> {
            platform.advance(Duration.ofMillis(200));
            return window().bytes() == 0;
        });

        assertThat(window().takeFinished()).isEqualTo(999);
        assertThat(parking.bulkWrites).isLessThan(100);
        server.release(1_000);
        consumeUntil(() -> parking.rows().isEmpty());
        assertThat(handled).containsExactlyInAnyOrder(ids);
        assertThat(handled.stream()
                        .collect(Collectors.groupingBy(id -> id.charAt(0)))
                        .values())
                .allSatisfy(ofKey -> assertThat(ofKey).isSorted());
    }

    @Test
    void aLongAttemptLetsItsPartitionGoAndKeepsItsRowFromFallingDue() {
        listen("mailer", false, (events, attempt) -> server.acquire());
        fetch("a1");
        await().until(server::hasQueuedThreads);
        assertThat(window().drain()).isFalse();

        strategy.letGo(window());

        await().until(window()::drain);
        for (int i = 0; i < 2; i++) {
            platform.advance(LeaseStore.DURATION.minusSeconds(1));
            await().until(
                            () -> parking.rows().get(0).status().dueAt(),
                            clock.now().plus(LeaseStore.DURATION)::equals);
        }
        server.release();
        await().until(() -> !strategy.isBusy());
        assertThat(parking.rows()).extracting(row -> row.status().state()).containsExactly(ParkedEvent.State.DISCARDED);
    }

    @Test
    void aPausedListenersEventsComeBackAsBatches() {
        listen(
                "index",
                true,
                (events, attempt) ->
                        handled.add(events.stream().map(EventEnvelope::eventId).collect(Collectors.joining(" "))));
        strategy().pauseOnly(Set.of("index"));
        fetch("a1", "a2", "a3");
        await().until(() -> window().bytes() == 0);

        strategy.pauseOnly(Set.of());

        consumeUntil(() -> parking.rows().isEmpty());
        assertThat(handled).containsExactly("a1 a2 a3");
    }

    @Test
    void whatCannotBeParkedIsNotAcknowledged() {
        listen("mailer", false, (events, attempt) -> {});
        strategy().pauseOnly(Set.of("mailer"));
        parking.down = true;

        fetch("a1", "a2");

        await().until(() -> window().failure() != null);
        assertThat(window().takeFinished()).isEqualTo(-1);
    }

    private void listen(String id, boolean batch, Listener.Handler handler) {
        Listener.Options options = new Listener.Options(null, true, batch, null, null, null);
        listeners.register(new Subscriber(
                id,
                List.of(new Listener(
                        id, Set.of(), List.of(Selector.of(EventPattern.of("*"))), Map.of(), options, handler)),
                true));
    }

    /** An event's key is the first letter of its id. */
    private void fetch(String... ids) {
        Route route = listeners.routes(listener -> true).get().route("orders", "placed");
        List<Task> tasks = new ArrayList<>();
        strategy();
        for (String id : ids) {
            EventEnvelope envelope = EventEnvelope.builder("orders", "placed")
                    .key(id.substring(0, 1))
                    .eventId(id)
                    .build();
            Received received =
                    new Received(PARTITION, position++, Message.of(envelope, JSON.serialize(envelope)), clock.now());
            FetchedEvent event =
                    new FetchedEvent(window(), received, "placed", context.reader(), clock.now(), workers.stopwatch());
            route.recipients()
                    .forEach(recipient -> tasks.add(window().add(
                                    received.position(),
                                    event.bytes(),
                                    null,
                                    slot -> strategy.newTask(event, recipient, slot))));
        }
        scheduler.submit(tasks);
    }

    private void consumeUntil(BooleanSupplier condition) {
        await().atMost(Duration.ofSeconds(30))
                .pollInSameThread()
                .pollInterval(Duration.ofMillis(5))
                .until(() -> {
                    strategy.upkeep();
                    return condition.getAsBoolean();
                });
    }

    private Window window() {
        return windows.of(PARTITION);
    }

    private List<String> parkedIds() {
        return parking.rows().stream()
                .map(row -> row.received().message().eventId())
                .toList();
    }

    private ParkingStrategy strategy() {
        if (strategy == null) {
            Storage storage = (Storage) Proxy.newProxyInstance(
                    getClass().getClassLoader(),
                    new Class<?>[] {Storage.class},
                    (proxy, method, arguments) -> method.getName().equals("parking") ? parking.asParking() : null);
            strategy = new ParkingStrategy(
                    "shop", windows, scheduler, storage, null, null, listeners.routes(listener -> true), context);
            strategy.start();
            windows.gained(PARTITION);
        }
        return strategy;
    }

    private ConsumerContext context() {
        Upcasters upcasters = new Upcasters(List.of(), new Payloads(JsonMapper.shared()));
        DeadLetterReporter reporter = new DeadLetterReporter(
                List::of,
                () -> Monitor.NONE,
                new DeadLetterNotices(new ListenerRegistry(), () -> null, () -> Monitor.NONE));
        return new ConsumerContext(
                new EventReader(JSON, () -> upcasters),
                List::of,
                new RetrySettings(
                        2,
                        Duration.ofSeconds(1),
                        Backoff.FIXED,
                        Duration.ofMinutes(1),
                        List.of(),
                        id -> RetrySettings.Overrides.NONE),
                new CircuitBreaker.Settings(0, Duration.ofSeconds(5)),
                reporter,
                new MemoryDeadLetters(1, reporter, clock),
                new Watchdog(workers, Duration.ofMinutes(30)),
                2,
                Duration.ofSeconds(5),
                workers,
                Tenants.NONE,
                () -> Monitor.NONE);
    }
}
