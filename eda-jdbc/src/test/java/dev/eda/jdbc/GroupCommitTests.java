package dev.eda.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.eda.workers.EngineClock;
import dev.eda.workers.Workers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class GroupCommitTests {

    private static final Duration LONG = Duration.ofHours(1);

    private final Workers workers = new Workers(new EngineClock());
    private final List<List<String>> commits = new CopyOnWriteArrayList<>();
    private final CompletableFuture<Void> firstCommitEnds = new CompletableFuture<>();

    /** Its first commit lasts until the test ends it. */
    private GroupCommit<String> groupCommit(Duration maxWait, Consumer<GroupCommit<String>.Group> work) {
        return new GroupCommit<>(workers, maxWait, group -> {
            commits.add(group.takeRequests());
            firstCommitEnds.join();
            work.accept(group);
        });
    }

    /** Calls on a thread that is named after the request, and returns once that thread is waiting. */
    private static CompletableFuture<Boolean> arrive(GroupCommit<String> groupCommit, String request) {
        List<Thread> caller = new ArrayList<>();
        CompletableFuture<Boolean> result = CompletableFuture.supplyAsync(
                () -> groupCommit.run(request), task -> caller.add(new Thread(task, request)));
        caller.get(0).start();
        await().pollInterval(Duration.ofMillis(5))
                .until(() -> result.isDone()
                        || Set.of(Thread.State.WAITING, Thread.State.TIMED_WAITING)
                                .contains(caller.get(0).getState()));
        return result;
    }

    private List<CompletableFuture<Boolean>> arriveDuringOneCommit(
            GroupCommit<String> groupCommit, String... requests) {
        List<CompletableFuture<Boolean>> results =
                Stream.of(requests).map(request -> arrive(groupCommit, request)).toList();
        firstCommitEnds.complete(null);
        return results;
    }

    @Test
    void thoseThatArriveDuringACommitShareTheNext() {
        assertThat(arriveDuringOneCommit(groupCommit(LONG, group -> {}), "a", "b", "c"))
                .allMatch(CompletableFuture::join);

        assertThat(commits).containsExactly(List.of("a"), List.of("b", "c"));
    }

    @Test
    void eachCallerRunsItsOwnPartOnItsOwnThread() {
        Map<String, String> threads = new ConcurrentHashMap<>();
        GroupCommit<String> groupCommit = groupCommit(
                LONG,
                group -> group.onCallersThreads(
                        request -> threads.put(request, Thread.currentThread().getName())));

        arriveDuringOneCommit(groupCommit, "a", "b", "c").forEach(CompletableFuture::join);

        assertThat(threads).isEqualTo(Map.of("a", "a", "b", "b", "c", "c"));
    }

    @Test
    void aFailureReachesItsWholeGroupAndNoOther() {
        RuntimeException failure = new IllegalStateException("the database is gone");
        GroupCommit<String> groupCommit = groupCommit(LONG, group -> {
            if (commits.size() == 2) {
                throw failure;
            }
        });

        assertThat(arriveDuringOneCommit(groupCommit, "a", "b", "c"))
                .map(result -> result.handle((done, thrown) -> thrown == null ? done : thrown.getCause())
                        .join())
                .containsExactly(true, failure, failure);
        assertThat(groupCommit.run("d")).isTrue();
    }

    @Test
    void aCallerGivesUpOnALeaderThatIsStuckAndIsNeverTakenLater() {
        GroupCommit<String> groupCommit = groupCommit(Duration.ofMillis(10), group -> {});
        CompletableFuture<Boolean> leader = arrive(groupCommit, "a");

        assertThat(groupCommit.run("b")).isFalse();

        firstCommitEnds.complete(null);
        assertThat(leader.join()).isTrue();
        assertThat(groupCommit.run("c")).isTrue();
        assertThat(commits).containsExactly(List.of("a"), List.of("c"));
    }

    @Test
    void underContentionEachRequestIsCommittedOnce() {
        firstCommitEnds.complete(null);
        GroupCommit<String> groupCommit = groupCommit(LONG, group -> group.onCallersThreads(request -> {}));

        IntStream.range(0, 8)
                .mapToObj(thread -> CompletableFuture.runAsync(
                        () -> IntStream.range(0, 500).forEach(n -> groupCommit.run(thread + "/" + n)),
                        task -> new Thread(task).start()))
                .toList()
                .forEach(CompletableFuture::join);

        assertThat(commits.stream().flatMap(List::stream)).hasSize(4_000).doesNotHaveDuplicates();
    }
}
