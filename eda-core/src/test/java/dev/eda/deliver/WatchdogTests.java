package dev.eda.deliver;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.eda.ListenerTimeoutException;
import dev.eda.spi.Listener;
import dev.eda.workers.EngineClock;
import dev.eda.workers.ManualPlatform;
import dev.eda.workers.Problem;
import dev.eda.workers.Workers;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class WatchdogTests {

    private static final Listener MAILER =
            new Listener("mailer", Set.of(), List.of(), Map.of(), Listener.Options.DEFAULTS, (events, context) -> {});

    private final ManualPlatform platform = new ManualPlatform();
    private final Workers workers = new Workers(new EngineClock(platform));
    private final Watchdog watchdog = new Watchdog(workers, Duration.ofMinutes(5));
    private final Semaphore server = new Semaphore(0);

    @BeforeEach
    void start() {
        watchdog.expect(Duration.ofMillis(100));
        watchdog.start();
    }

    @AfterEach
    void stop() {
        server.release();
        workers.close();
    }

    @Test
    void anAttemptThatRunsTooLongIsInterruptedAndTheThreadsNextOneIsNot() {
        CompletableFuture<List<Object>> result = CompletableFuture.supplyAsync(
                () -> {
                    Watchdog.Attempts attempts = watchdog.ofThread();
                    attempts.begin(MAILER);
                    server.acquireUninterruptibly();
                    boolean interrupted = Thread.currentThread().isInterrupted();
                    Object timeout = attempts.end();
                    attempts.begin(MAILER);
                    attempts.current.throwIfTimedOut();
                    return Arrays.asList(
                            interrupted,
                            timeout.getClass(),
                            Thread.currentThread().isInterrupted(),
                            attempts.end());
                },
                workers.executor("test-"));

        passTimeUntil(() -> watchdog.problems().stream().anyMatch(Problem::failing));
        server.release();

        assertThat(result.join()).containsExactly(true, ListenerTimeoutException.class, false, null);
        await().until(() -> watchdog.problems().isEmpty());
    }

    @Test
    void aLongAttemptIsNamedBeforeItsTimeoutAndItsTransactionIsAbortedOnceAfterIt() {
        AtomicInteger aborts = new AtomicInteger();
        workers.executor("test-").execute(() -> {
            watchdog.ofThread().begin(MAILER);
            watchdog.ofThread().current.setAbort(aborts::incrementAndGet);
            server.acquireUninterruptibly();
        });

        passTimeUntil(() -> !watchdog.problems().isEmpty());
        assertThat(watchdog.problems()).singleElement().satisfies(problem -> {
            assertThat(problem.failing()).isFalse();
            assertThat(problem.text()).contains("mailer", "WatchdogTests");
        });
        assertThat(aborts).hasValue(0);

        passTimeUntil(() -> aborts.get() > 0);
        await().during(Duration.ofMillis(100)).until(() -> aborts.get() == 1);
    }

    @Test
    void anAttemptInsideAnotherIsCoveredByThatOne() {
        Watchdog.Attempts attempts = watchdog.ofThread();

        assertThat(List.of(attempts.begin(MAILER), attempts.begin(MAILER))).containsExactly(true, false);
        assertThat(attempts.end()).isNull();
    }

    private void passTimeUntil(BooleanSupplier condition) {
        await().atMost(Duration.ofSeconds(30))
                .pollInterval(Duration.ofMillis(30))
                .until(() -> {
                    platform.advance(Duration.ofSeconds(3));
                    return condition.getAsBoolean();
                });
    }
}
