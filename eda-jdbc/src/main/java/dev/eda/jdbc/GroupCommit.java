package dev.eda.jdbc;

import dev.eda.workers.Stopwatch;
import dev.eda.workers.Workers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ReflectionUtils;

/**
 * Lets requests that arrive together share a transaction, whose commit is most of what a small write costs. One of the
 * callers leads: it does the work for all that are waiting, while the next group gathers. Thread-safe.
 */
public final class GroupCommit<T> {

    private static final int MAX_GROUP = 128;
    private static final Duration MAX_GATHERING = Duration.ofNanos(500_000);

    private final Workers workers;
    private final Duration maxWait;
    private final Consumer<GroupCommit<T>.Group> work;
    private final Queue<Caller> waiting = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean hasLeader = new AtomicBoolean();

    /** How many callers there were at the last commit, in its group or waiting. */
    private volatile int expectedCallers;

    /** The work runs on the leader's thread, and has committed when it returns. */
    public GroupCommit(Workers workers, Duration maxWait, Consumer<GroupCommit<T>.Group> work) {
        this.workers = workers;
        this.maxWait = maxWait;
        this.work = work;
    }

    /**
     * Waits until the request's group has committed, and throws what the work has thrown. Returns false if no leader
     * has taken the request within {@code maxWait}.
     */
    public boolean run(T request) {
        Caller me = new Caller(request);
        Stopwatch waited = workers.stopwatch();
        boolean interrupted = false;
        waiting.add(me);
        while (!me.released) {
            Runnable task = me.task.getAndSet(null);
            if (task != null) {
                task.run();
            } else if (!me.taken && hasLeader.compareAndSet(false, true)) {
                lead(me);
            } else if (waited.hasReached(maxWait) && waiting.remove(me)) {
                break;
            } else {
                workers.pause(maxWait);
                interrupted |= Thread.interrupted();
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        if (me.failure != null) {
            ReflectionUtils.rethrowRuntimeException(me.failure);
        }
        return me.released;
    }

    private void lead(Caller me) {
        Group group = new Group();
        try {
            // The last leader may have taken this caller just before it stepped down.
            if (waiting.remove(me)) {
                group.callers.add(me);
                work.accept(group);
            }
        } catch (RuntimeException | Error e) {
            group.callers.forEach(caller -> caller.failure = e);
        }
        expectedCallers = group.callers.size() + waiting.size();
        hasLeader.set(false);
        for (Caller caller : group.callers) {
            caller.released = true;
            caller.wakeUp();
        }
        Optional.ofNullable(waiting.peek()).ifPresent(Caller::wakeUp);
    }

    /** The callers that share one transaction. At first it has only the leader. */
    public final class Group {

        private final List<Caller> callers = new ArrayList<>();

        /** Waits a moment for the last commit's callers. That pays where they are threads of this JVM that send again at once. */
        @SuppressWarnings("ThreadPriorityCheck") // The callers that it waits for need this processor.
        public void gather() {
            Stopwatch waited = workers.stopwatch();
            while (waiting.size() + 1 < Math.min(expectedCallers, MAX_GROUP) && !waited.hasReached(MAX_GATHERING)) {
                Thread.yield();
            }
        }

        /** Takes in those that are waiting, who can then no longer give up, and returns all the group's requests. */
        public List<T> takeRequests() {
            for (Caller next; callers.size() < MAX_GROUP && (next = waiting.poll()) != null; ) {
                next.taken = true;
                callers.add(next);
            }
            return callers.stream().map(caller -> caller.request).toList();
        }

        /** Has each caller run the action for its request on its own thread, and waits for them all. */
        public void onCallersThreads(Consumer<T> action) {
            List<CompletableFuture<?>> runs = new ArrayList<>();
            for (Caller caller : callers.subList(1, callers.size())) {
                runs.add(CompletableFuture.runAsync(() -> action.accept(caller.request), caller));
            }
            runs.add(CompletableFuture.runAsync(() -> action.accept(callers.get(0).request), Runnable::run));
            CompletableFuture.allOf(runs.toArray(CompletableFuture<?>[]::new)).join();
        }
    }

    /** A thread that is in {@link #run}. It executes one task at a time for its leader. */
    private final class Caller implements Executor {

        final T request;
        final Thread thread = Thread.currentThread();
        final AtomicReference<@Nullable Runnable> task = new AtomicReference<>();
        volatile boolean taken;
        volatile boolean released;
        volatile @Nullable Throwable failure;

        Caller(T request) {
            this.request = request;
        }

        @Override
        public void execute(Runnable next) {
            task.set(next);
            wakeUp();
        }

        void wakeUp() {
            LockSupport.unpark(thread);
        }
    }
}
