package dev.eda.cqrs.aggregate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.eda.EventSerializer;
import dev.eda.cqrs.accounts.Accounts.Account;
import dev.eda.cqrs.accounts.Accounts.Open;
import dev.eda.cqrs.accounts.Accounts.Withdraw;
import dev.eda.cqrs.empty.Root;
import dev.eda.cqrs.model.AggregateModel;
import dev.eda.cqrs.store.CqrsStores;
import dev.eda.cqrs.store.Events;
import dev.eda.cqrs.store.StreamStore;
import dev.eda.engine.Engine;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.util.Assert;
import tools.jackson.databind.json.JsonMapper;

/** Chooses who shares a commit, on a store in memory. The application only supplies the publishing pipeline. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class CommandGroupsTests {

    private static final String STORED = "stored";
    private static final String ALONE = "left to run alone";

    private static ConfigurableApplicationContext context;

    private final CqrsStores memory = CqrsStores.inMemory();
    private final Engine engine = context.getBean(Engine.class);
    private final Queue<Runnable> beforeTransaction = new ConcurrentLinkedQueue<>();
    private final Queue<String> calls = new ConcurrentLinkedQueue<>();
    private volatile String failingCall = "";

    private final StreamStore.BulkLocking streamStore = (StreamStore.BulkLocking) Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {StreamStore.BulkLocking.class},
            (proxy, method, arguments) -> onStore(method, arguments));

    private final Events events = new Events(
            tenant -> new CqrsStores(
                    streamStore, memory.documents(), memory.manager(), memory.definition(), this::hasEnded),
            engine,
            context.getBean(EventSerializer.class),
            UnaryOperator.identity());

    private final Repository accounts =
            new Repository(new AggregateModel(Account.class, parameter -> null), events, new JsonMapper());

    private CommandGroups groups = new CommandGroups(events, streamStore, engine, Duration.ofHours(1));

    @BeforeAll
    static void start() {
        context = new SpringApplicationBuilder(Root.class)
                .properties(
                        "eda.provider=memory",
                        "spring.autoconfigure.exclude=" + DataSourceAutoConfiguration.class.getName())
                .run();
    }

    @AfterAll
    static void stop() {
        context.close();
    }

    /** Somebody else always holds the lock of the account "busy". */
    private Object onStore(Method method, Object[] arguments) throws ReflectiveOperationException {
        calls.add(method.getName());
        Assert.state(!method.getName().equals(failingCall), "the database is gone");
        if (method.getName().equals("insertWithCommit")) {
            return StreamStore.class.getMethod("insert", List.class).invoke(memory.streamStore(), arguments);
        }
        if (!method.getName().equals("tryLockStreams")) {
            return method.invoke(memory.streamStore(), arguments);
        }
        return ((List<?>) arguments[0])
                .stream()
                        .map(String.class::cast)
                        .filter(stream -> !stream.equals("account/busy"))
                        .collect(Collectors.toMap(stream -> stream, memory.streamStore()::lockStream));
    }

    /** The leader asks this just before it begins its transaction, which is when the others can still join. */
    private boolean hasEnded() {
        Runnable action = beforeTransaction.poll();
        if (action != null) {
            action.run();
        }
        return false;
    }

    private Execution executionOf(Object command) {
        return new Execution(accounts, engine.pipeline().prepare(command).envelope(), events);
    }

    private String run(Execution execution) {
        try {
            return groups.run(execution) ? STORED : ALONE;
        } catch (RuntimeException e) {
            return e.getMessage();
        }
    }

    /** The first command leads, and the others arrive while it waits for its connection. */
    private List<String> together(Object first, Object... others) {
        List<CompletableFuture<String>> outcomes = new ArrayList<>();
        beforeTransaction.add(() -> {
            for (Object command : others) {
                Execution execution = executionOf(command);
                CompletableFuture<String> outcome = new CompletableFuture<>();
                outcomes.add(outcome);
                Thread caller = new Thread(() -> outcome.complete(run(execution)));
                caller.setDaemon(true);
                caller.start();
                await().pollInterval(Duration.ofMillis(5))
                        .until(() -> outcome.isDone() || caller.getState() == Thread.State.TIMED_WAITING);
            }
        });
        String leaders = run(executionOf(first));
        outcomes.add(0, CompletableFuture.completedFuture(leaders));
        return outcomes.stream().map(CompletableFuture::join).toList();
    }

    private int version(String id) {
        return memory.streamStore().read("account/" + id, 0).size();
    }

    @Test
    void commandsThatArriveTogetherShareOneLockingAndOneInsert() {
        assertThat(together(new Open("a", 1), new Open("b", 1), new Open("c", 1)))
                .containsOnly(STORED);

        assertThat(calls).containsExactly("tryLockStreams", "insertWithCommit");
        assertThat(List.of(version("a"), version("b"), version("c"))).containsOnly(1);
    }

    @Test
    void commandsForOneAggregateSeeEachOthersEventsAndARejectionIsOnlyItsCallers() {
        together(new Open("a", 10));

        assertThat(together(new Withdraw("a", 4), new Withdraw("a", 4), new Withdraw("a", 4)))
                .containsExactlyInAnyOrder(STORED, STORED, "only 2");
        assertThat(version("a")).isEqualTo(3);
    }

    @Test
    void aCommandWhoseAggregateIsLockedIsLeftToRunAlone() {
        assertThat(together(new Open("busy", 1), new Open("a", 1))).containsExactly(ALONE, STORED);

        assertThat(version("busy")).isZero();
    }

    @Test
    void aFailureToStoreReachesEveryCallerAndTheNextGroupStartsAfresh() {
        failingCall = "insertWithCommit";
        assertThat(together(new Open("a", 1), new Open("b", 1))).containsOnly("the database is gone");

        failingCall = "";
        assertThat(together(new Open("a", 1), new Open("b", 1))).containsOnly(STORED);
    }

    @Test
    void afterAFailureBeforeAnyHandlerEachCallerIsLeftToRunAlone() {
        failingCall = "tryLockStreams";

        assertThat(together(new Open("a", 1), new Open("b", 1))).containsOnly(ALONE);
    }

    @Test
    void nobodyWaitsLongForALeaderThatIsStuck() {
        groups = new CommandGroups(events, streamStore, engine, Duration.ofMillis(10));
        Execution late = executionOf(new Open("b", 1));
        CompletableFuture<String> outcome = new CompletableFuture<>();
        beforeTransaction.add(() -> {
            new Thread(() -> outcome.complete(run(late))).start();
            outcome.join();
        });

        assertThat(run(executionOf(new Open("a", 1)))).isEqualTo(STORED);
        assertThat(outcome).isCompletedWithValue(ALONE);
        assertThat(version("b")).isZero();
    }
}
