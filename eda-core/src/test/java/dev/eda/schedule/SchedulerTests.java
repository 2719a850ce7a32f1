package dev.eda.schedule;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.eda.spi.Workload;
import dev.eda.workers.EngineClock;
import dev.eda.workers.ManualPlatform;
import dev.eda.workers.Workers;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SchedulerTests {

    private final ManualPlatform platform = new ManualPlatform();
    private final EngineClock clock = new EngineClock(platform);
    private final Workers workers = new Workers(clock);
    private final List<String> ran = new CopyOnWriteArrayList<>();
    private final Semaphore server = new Semaphore(0);
    private Scheduler scheduler = new Scheduler(workers, workers.executor("test-"), new Scheduler.Shares(3, 4));

    @AfterEach
    void stop() {
        server.release(1_000);
        workers.close();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5})
    void eachKeyRunsInOrderAndNoListenerRunsMoreAtOnceThanAllowed(int seed) throws InterruptedException {
        Random random = new Random(seed);
        Map<Integer, List<Integer>> byKey = new ConcurrentHashMap<>();
        List<AtomicInteger> running = List.of(new AtomicInteger(), new AtomicInteger());
        AtomicInteger mostRunning = new AtomicInteger();

        IntStream.range(0, 2_000).forEach(n -> {
            int key = random.nextInt(10);
            int listener = random.nextInt(2);
            submit(new Step(key, slots("l" + listener, 3, false), () -> {
                mostRunning.accumulateAndGet(running.get(listener).incrementAndGet(), Math::max);
                platform.advance(Duration.ofMillis(1));
                byKey.computeIfAbsent(key, unused -> new ArrayList<>()).add(n);
                running.get(listener).decrementAndGet();
            }));
        });

        assertThat(scheduler.awaitFewerThan(1, Duration.ofSeconds(30))).isTrue();
        assertThat(byKey.values()).allSatisfy(numbers -> assertThat(numbers).isSorted());
        assertThat(byKey.values().stream().mapToInt(List::size).sum()).isEqualTo(2_000);
        assertThat(mostRunning).hasValueLessThanOrEqualTo(3);
    }

    @Test
    void aBlockedKeyHoldsUpOnlyItself() {
        Slots slots = slots("mailer", 2, false);
        submit(new Step("a", slots, server::acquireUninterruptibly), note("a", slots), note("b", slots));

        await().until(() -> !ran.isEmpty());
        server.release();

        await().until(() -> scheduler.pending() == 0);
        assertThat(ran).containsExactly("b", "a");
    }

    @Test
    void aHungListenerTakesNeitherAnothersSlotsNorAllShares() {
        IntStream.range(0, 20)
                .forEach(key -> submit(new Step(key, slots("hung", 8, true), server::acquireUninterruptibly)));
        await().until(() -> server.getQueueLength() == 3);

        submit(note("a", slots("ledger", 8, true)), note("b", slots("ledger", 8, true)));

        await().untilAsserted(() -> assertThat(ran).containsExactly("a", "b"));
        assertThat(scheduler.loads().get("hung")).isEqualTo(new Scheduler.Load(20, 3, true, 0, Set.of()));
    }

    @Test
    void aTaskThatWaitsForATimeHoldsItsLaneAndNoSlot() {
        Slots slots = slots("mailer", 1, false);
        Instant later = clock.now().plusSeconds(60);
        submit(
                new Step("a", slots, () -> ran.add("a1")) {
                    @Override
                    protected void run(List<Task> batch) {
                        if (clock.now().isBefore(later)) {
                            resumeAt(later, Waiters.LANE);
                        } else {
                            super.run(batch);
                        }
                    }
                },
                note("a", slots),
                note("b", slots));

        await().untilAsserted(() -> assertThat(scheduler.workload()).isEqualTo(new Workload(false, later, null)));
        assertThat(ran).containsExactly("b");

        clock.advance(Duration.ofSeconds(60));
        await().untilAsserted(() -> assertThat(ran).containsExactly("b", "a1", "a"));
    }

    @Test
    void aLaterListenerWaitsForAnEarlierOneAndOthersDoNot() {
        Step first = new Step("first", slots("first", 1, false), () -> {
            server.acquireUninterruptibly();
            ran.add("first");
        });
        Step beside = note("beside", slots("beside", 1, false));
        Step later = note("later", slots("later", 1, false));
        later.order = 1;
        Task.link(List.of(first, beside, later));
        submit(first, beside, later);

        await().until(() -> !ran.isEmpty());
        assertThat(scheduler.pending()).isOne();
        server.release();

        await().until(() -> scheduler.pending() == 0);
        assertThat(ran).containsExactly("beside", "first", "later");
    }

    @Test
    void aWithdrawnTaskNeverRunsAndARunningOneStays() {
        Slots slots = slots("mailer", 1, false);
        List<Step> steps =
                List.of(new Step("a", slots, server::acquireUninterruptibly), note("a", slots), note("b", slots));
        scheduler.submit(steps);
        submit(new Step("b", slots, () -> ran.add("behind b")));
        await().until(server::hasQueuedThreads);

        scheduler.withdraw(steps);
        assertThat(scheduler.pending()).isEqualTo(2);
        server.release();

        await().until(() -> scheduler.pending() == 0);
        assertThat(ran).containsExactly("behind b");
    }

    @Test
    void aBatchGoesOutWhenItIsFullOrHasWaitedLongEnough() {
        Slots slots = new Slots("index", 4, false, 3, Duration.ofSeconds(10), false);
        IntStream.range(0, 4)
                .forEach(key -> submit(new Step(key, slots, () -> {}) {
                    @Override
                    protected void run(List<Task> batch) {
                        ran.add("batch of " + batch.size());
                        batch.forEach(Task::finish);
                    }
                }));

        await().until(() -> scheduler.pending() == 1 && !scheduler.workload().busy());
        assertThat(ran).containsExactly("batch of 3");

        clock.advance(Duration.ofSeconds(10));
        await().untilAsserted(() -> assertThat(ran).containsExactly("batch of 3", "batch of 1"));
    }

    @Test
    void aWorkerThatTheExecutorHasDroppedIsAskedForAgain() {
        AtomicBoolean full = new AtomicBoolean(true);
        scheduler = new Scheduler(
                workers,
                task -> {
                    if (!full.getAndSet(false)) {
                        task.run();
                    }
                },
                Scheduler.Shares.UNLIMITED);
        scheduler.start();

        submit(note("a", slots("mailer", 1, false)));
        assertThat(ran).isEmpty();

        platform.advance(Duration.ofSeconds(1));
        await().untilAsserted(() -> assertThat(ran).containsExactly("a"));
    }

    @Test
    void anExecutorThatRefusesStrandsNothing() {
        scheduler = new Scheduler(
                workers,
                task -> {
                    throw new RejectedExecutionException();
                },
                Scheduler.Shares.UNLIMITED);

        submit(note("a", slots("mailer", 1, false)));

        await().untilAsserted(() -> assertThat(ran).containsExactly("a"));
    }

    private void submit(Step... steps) {
        scheduler.submit(List.of(steps));
    }

    private Step note(String lane, Slots slots) {
        return new Step(lane, slots, () -> ran.add(lane));
    }

    private static Slots slots(String listenerId, int concurrency, boolean needsShare) {
        return new Slots(listenerId, concurrency, needsShare, 1, Duration.ZERO, false);
    }

    private static class Step extends Task {

        private final Runnable action;
        int order;

        Step(Object lane, Slots slots, Runnable action) {
            super(lane, slots, 0);
            this.action = action;
        }

        @Override
        protected void run(List<Task> batch) {
            action.run();
            finish();
        }

        @Override
        protected boolean joins(Task first) {
            return true;
        }

        @Override
        protected int order() {
            return order;
        }
    }
}
