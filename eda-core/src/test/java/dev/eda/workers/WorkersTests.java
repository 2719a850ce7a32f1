package dev.eda.workers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class WorkersTests {

    private final ManualPlatform platform = new ManualPlatform();
    private final Workers workers = new Workers(new EngineClock(platform));

    @AfterEach
    void stop() {
        workers.close();
    }

    @Test
    void aFailingLoopIsAProblemUntilItRecovers() {
        AtomicBoolean failing = new AtomicBoolean(true);
        workers.loop("pruner", () -> {
                    if (failing.get()) {
                        throw new IllegalStateException("a row's content");
                    }
                    return Duration.ofHours(1);
                })
                .start();

        await().untilAsserted(() -> assertThat(workers.problems())
                .singleElement()
                .extracting(Problem::text)
                .asString()
                .contains("pruner", "IllegalStateException")
                .doesNotContain("content"));
        failing.set(false);
        await().until(() -> workers.problems().isEmpty());
    }

    @Test
    void aStuckLoopIsAProblemWithinAMinuteAndAWaitingOneIsNot() {
        Semaphore server = new Semaphore(0);
        Loop stuck = workers.loop("relay", () -> {
            server.acquireUninterruptibly();
            return Duration.ofHours(1);
        });
        stuck.start();
        await().until(server::hasQueuedThreads);

        platform.advance(Duration.ofSeconds(40));
        assertThat(workers.problems()).isEmpty();
        platform.advance(Duration.ofSeconds(20));
        assertThat(workers.problems())
                .singleElement()
                .extracting(Problem::text)
                .asString()
                .contains("relay", "stuck for 60 s", "WorkersTests");

        server.release();
        await().until(() -> workers.problems().isEmpty());
        platform.advance(Duration.ofMinutes(10));
        assertThat(workers.problems()).isEmpty();
    }

    @Test
    void aLoopRunsWhenWokenFinishesOnceAndCanStartAgain() {
        List<String> calls = new CopyOnWriteArrayList<>();
        Loop loop = workers.loop("relay", new Loop.Job() {
            @Override
            public Duration round() {
                calls.add("round");
                return Duration.ofHours(1);
            }

            @Override
            public void finish() {
                calls.add("finish");
            }
        });

        loop.start();
        await().until(() -> calls.size() == 1);
        loop.wakeUp();
        await().until(() -> calls.size() == 2);
        loop.stop(Duration.ofSeconds(10));
        assertThat(calls).containsExactly("round", "round", "finish");

        loop.start();
        await().until(() -> calls.size() > 3);
    }
}
