package dev.eda.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.eda.EventPublishException;
import dev.eda.EventPublisher;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;

class ExecutorProviderTests extends BusTestSupport {

    private final CountDownLatch release = new CountDownLatch(1);

    @BeforeEach
    void useTheExecutor() {
        set("eda.provider=executor");
    }

    @Test
    void runsOnTheApplicationsTaskExecutor() {
        set("spring.task.execution.thread-name-prefix=app-");
        start().subscribe("t", event -> seen.all.add(Thread.currentThread().getName()));
        publish("t");
        awaitSeen("app-1");
    }

    @Test
    void runsOnANamedExecutor() {
        set("eda.executor.bean=own");
        context.registerBean("own", Executor.class, () -> new SimpleAsyncTaskExecutor("own-"));
        start().subscribe("t", event -> seen.all.add(Thread.currentThread().getName()));
        publish("t");
        awaitSeen("own-1");
    }

    @Test
    @EnabledForJreRange(min = JRE.JAVA_21)
    void runsOnVirtualThreadsWhereBootHasThemOn() {
        set("spring.threads.virtual.enabled=true");
        start().subscribe(
                        "t",
                        event ->
                                seen.all.add(Thread.class.getMethod("isVirtual").invoke(Thread.currentThread())));
        publish("t");
        awaitSeen(true);
    }

    private EventPublisher startWithASlowListener() {
        EventPublisher events = start();
        events.subscribe("order.*", event -> {
            release.await();
            seen.all.add(event.payload().get("total"));
        });
        return events;
    }

    @Test
    void makesPublishersWaitForRoom() throws Exception {
        set("eda.executor.queue-capacity=2");
        EventPublisher events = startWithASlowListener();
        events.publishAll(List.of(new Placed("k", 1), new Placed("k", 2)));
        Future<?> third = blockedIn(() -> events.publish(new Placed("k", 3)));
        release.countDown();
        third.get();
        awaitSeen(1, 2, 3);
    }

    @Test
    void drainsOnShutdownWithWhatListenersPublishMeanwhile() throws Exception {
        set("eda.destinations.local.provider=memory");
        EventPublisher events = startWithASlowListener();
        events.subscribe("order.*", event -> {
            release.await();
            events.publish("local", "echo", Map.of());
        });
        events.subscribe("echo", event -> seen.all.add("echo"));
        events.publishAll(List.of(new Placed("k", 1), new Placed("k", 2)));
        Future<?> closing = blockedIn(context::close);
        release.countDown();
        closing.get();
        assertThat(seen.all).containsExactlyInAnyOrder(1, 2, "echo", "echo").containsSubsequence(1, 2);
        assertThatThrownBy(() -> events.publish(new Placed("k", 3))).isInstanceOf(EventPublishException.class);
    }

    @Test
    void letsAListenerPublishIntoAFullQueue() {
        set("eda.executor.queue-capacity=1", "eda.concurrency=1");
        EventPublisher events = start();
        events.subscribe("first", event -> List.of("a", "a").forEach(this::publish));
        events.subscribe("a", event -> seen.all.add("a"));
        publish("first");
        awaitSeen("a", "a");
    }

    @EnableAsync
    static class Background {
        @Async
        Future<String> run(Runnable work) {
            work.run();
            return CompletableFuture.completedFuture("done");
        }
    }

    @Test
    void leavesAThreadForTheAsyncCallsThatListenersAwait() {
        set("spring.task.execution.pool.core-size=2");
        EventPublisher events = start(Background.class);
        events.subscribe(
                "t",
                event -> seen.all.add(
                        context.getBean(Background.class).run(() -> {}).get()));
        Collections.nCopies(50, "t").forEach(this::publish);
        eventually(() -> assertThat(seen.all).hasSize(50));
    }

    @Test
    void survivesAnAwaitedAsyncCallThatPublishesIntoAFullQueue() {
        set("eda.executor.queue-capacity=1");
        EventPublisher events = start(Background.class);
        events.subscribe(
                "first",
                event -> context.getBean(Background.class)
                        .run(() -> publish("second"))
                        .get());
        events.subscribe("second", event -> seen.all.add("second"));
        publish("first");
        awaitSeen("second");
    }

    @Test
    void keepsEachPublishersOrderUnderContention() {
        set("eda.executor.queue-capacity=16");
        EventPublisher events = start();
        Map<String, List<Integer>> byKey = new ConcurrentHashMap<>();
        events.subscribe("*", envelope -> {
            Placed event = envelope.payloadAs(Placed.class);
            byKey.computeIfAbsent(event.id(), unused -> new ArrayList<>()).add(event.total());
        });
        List<Integer> totals = IntStream.range(0, 2000).boxed().toList();
        Stream.of("a", "b", "c", "d")
                .map(key -> CompletableFuture.runAsync(
                        () -> totals.forEach(total -> events.publish(new Placed(key, total))),
                        new SimpleAsyncTaskExecutor()))
                .toList()
                .forEach(CompletableFuture::join);
        events.stop();
        assertThat(byKey).isEqualTo(Map.of("a", totals, "b", totals, "c", totals, "d", totals));
    }
}
