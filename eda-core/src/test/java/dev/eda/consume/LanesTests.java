package dev.eda.consume;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.eda.spi.EngineClock;
import dev.eda.spi.ManualPlatform;
import dev.eda.spi.Workers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LanesTests {

    private final ManualPlatform platform = new ManualPlatform();
    private final Workers workers = new Workers(new EngineClock(platform));
    private final List<String> ran = new CopyOnWriteArrayList<>();

    @AfterEach
    void stop() {
        workers.close();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5})
    void eachKeyRunsInOrderAndNoMoreRunAtOnceThanAllowed(int seed) throws InterruptedException {
        Random random = new Random(seed);
        Lanes lanes = open(workers.executor("test-"), 3);
        Map<Integer, List<Integer>> byKey = new ConcurrentHashMap<>();
        AtomicInteger running = new AtomicInteger();
        AtomicInteger mostRunning = new AtomicInteger();

        IntStream.range(0, 2_000).forEach(n -> {
            int key = random.nextInt(10);
            submit(lanes, key, () -> {
                mostRunning.accumulateAndGet(running.incrementAndGet(), Math::max);
                platform.advance(Duration.ofMillis(1));
                byKey.computeIfAbsent(key, unused -> new ArrayList<>()).add(n);
                running.decrementAndGet();
            });
        });

        assertThat(lanes.awaitFewerThan(1, Duration.ofSeconds(30))).isTrue();
        assertThat(byKey.values()).allSatisfy(numbers -> assertThat(numbers).isSorted());
        assertThat(byKey.values().stream().mapToInt(List::size).sum()).isEqualTo(2_000);
        assertThat(mostRunning).hasValueLessThanOrEqualTo(3);
    }

    @Test
    void aBlockedKeyHoldsUpOnlyItself() {
        Lanes lanes = open(workers.executor("test-"), 2);
        Semaphore server = new Semaphore(0);

        submit(lanes, "a", server::acquireUninterruptibly);
        submit(lanes, "a", () -> ran.add("a"));
        submit(lanes, "b", () -> ran.add("b"));

        await().until(() -> !ran.isEmpty());
        server.release();
        await().until(() -> lanes.pending() == 0);
        assertThat(ran).containsExactly("b", "a");
    }

    @Test
    void aWorkerThatTheExecutorHasDroppedIsAskedForAgain() {
        AtomicBoolean full = new AtomicBoolean(true);
        Lanes lanes = open(
                task -> {
                    if (!full.getAndSet(false)) {
                        task.run();
                    }
                },
                1);
        submit(lanes, "a", () -> ran.add("a"));
        lanes.ensureWorker();
        assertThat(ran).isEmpty();

        platform.advance(Duration.ofSeconds(1));
        lanes.ensureWorker();

        assertThat(ran).containsExactly("a");
    }

    @Test
    void anExecutorThatRefusesStrandsNothing() {
        Lanes lanes = open(
                task -> {
                    throw new RejectedExecutionException();
                },
                1);

        submit(lanes, "a", () -> ran.add("a"));

        await().untilAsserted(() -> assertThat(ran).containsExactly("a"));
    }

    private Lanes open(Executor executor, int concurrency) {
        Lanes lanes = new Lanes(
                workers,
                executor,
                concurrency,
                run -> ((Work.Action) run.get(0)).action().run());
        lanes.open();
        return lanes;
    }

    private static void submit(Lanes lanes, Object key, Runnable action) {
        lanes.submit(List.of(new Work.Action(key, action)));
    }
}
