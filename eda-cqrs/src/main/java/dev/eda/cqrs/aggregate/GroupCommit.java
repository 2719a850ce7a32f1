package dev.eda.cqrs.aggregate;

import static java.util.Objects.requireNonNull;

import dev.eda.cqrs.store.Events;
import dev.eda.cqrs.store.StreamStore;
import dev.eda.engine.Engine;
import dev.eda.spi.Monitor;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Lets commands that arrive together share a transaction, which is most of what a command costs.
 *
 * <p>One caller leads: it locks and loads the aggregates of all that are waiting, and afterwards stores their events.
 * In between, each caller runs its own handler on its own thread, once. Nobody learns a result before the commit. A
 * command that can't be taken along soon, or whose aggregate is locked, is left to run alone, so none holds up another for long.
 */
final class GroupCommit {

    private static final int MAX_GROUP = 128;
    private static final long GATHER_NANOS = TimeUnit.MICROSECONDS.toNanos(500);

    private enum Stage {
        WAITING,
        TAKEN,
        /** The aggregate is locked, and the caller is to run its handler. */
        CALLED,
        DECIDED,
        DONE,
        ALONE
    }

    private static final class Member {
        final Execution execution;
        final Thread thread = Thread.currentThread();
        volatile Stage stage = Stage.WAITING;

        @Nullable
        Instance instance;

        @Nullable
        Group group;

        Member(Execution execution) {
            this.execution = execution;
        }

        void moveTo(Stage next) {
            stage = next;
            LockSupport.unpark(thread);
        }
    }

    /** The executions in the order in which they have decided, and how many are still to. */
    private record Group(Queue<Execution> decided, Semaphore finished) {}

    private final Events events;
    private final StreamStore.BulkLocking streamStore;
    private final Engine engine;
    private final long maxWaitNanos;
    private final Queue<Member> waiting = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean led = new AtomicBoolean();

    /** How many callers there were at the last commit. Those that it released are probably about to come back. */
    private volatile int company;

    GroupCommit(Events events, StreamStore.BulkLocking streamStore, Engine engine, Duration maxWait) {
        this.events = events;
        this.streamStore = streamStore;
        this.engine = engine;
        this.maxWaitNanos = maxWait.toNanos();
    }

    /** Returns false if the command hasn't been run. */
    boolean run(Execution execution) {
        Member me = new Member(execution);
        long giveUpAt = System.nanoTime() + maxWaitNanos;
        boolean interrupted = false;
        waiting.add(me);
        for (Stage stage = me.stage; stage != Stage.DONE && stage != Stage.ALONE; stage = me.stage) {
            if (stage == Stage.CALLED) {
                decide(me);
            } else if (stage == Stage.WAITING && led.compareAndSet(false, true)) {
                lead(me);
            } else if (stage == Stage.WAITING && System.nanoTime() - giveUpAt > 0 && waiting.remove(me)) {
                me.stage = Stage.ALONE;
            } else {
                LockSupport.parkNanos(maxWaitNanos);
                interrupted |= Thread.interrupted();
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        if (me.stage == Stage.DONE) {
            execution.result();
            // Not by the leader, since monitors credit an event to the handler that the thread is running.
            execution.outgoing.forEach(event -> engine.monitor().published(event.envelope()));
        }
        return me.stage == Stage.DONE;
    }

    private void lead(Member me) {
        List<Member> members = new ArrayList<>();
        Throwable failure = null;
        try {
            if (waiting.remove(me)) {
                members.add(me);
                gather();
                // The others are taken only once there is a connection, since they may be holding the pool's last ones.
                events.backend().transaction(() -> {
                    for (Member next; members.size() < MAX_GROUP && (next = waiting.poll()) != null; ) {
                        next.stage = Stage.TAKEN;
                        members.add(next);
                    }
                    work(me, members);
                    return true;
                });
            }
        } catch (RuntimeException | Error e) {
            failure = e;
        } finally {
            company = members.size() + waiting.size();
            led.set(false);
        }

        release(members, failure);
        Optional.ofNullable(waiting.peek()).ifPresent(next -> LockSupport.unpark(next.thread));
    }

    @SuppressWarnings("ThreadPriorityCheck") // The callers that it waits for need this processor.
    private void gather() {
        long end = System.nanoTime() + GATHER_NANOS;
        while (waiting.size() + 1 < Math.min(company, MAX_GROUP) && System.nanoTime() - end < 0) {
            Thread.yield();
        }
    }

    private void release(List<Member> members, @Nullable Throwable failure) {
        for (Member member : members) {
            if (member.stage == Stage.DECIDED && failure != null) {
                member.execution.fail(failure);
            }
            // One that hasn't decided will meet the failure itself, if it lasts.
            member.moveTo(member.stage == Stage.DECIDED ? Stage.DONE : Stage.ALONE);
        }
    }

    private void work(Member me, List<Member> members) {
        Map<String, Repository> repositories = new LinkedHashMap<>();
        members.forEach(member -> repositories.put(member.execution.stream, member.execution.repository));
        Map<String, Instance> instances = new HashMap<>();
        lock(List.copyOf(repositories.keySet()))
                .forEach((stream, head) -> instances.put(
                        stream, requireNonNull(repositories.get(stream)).take(stream, head)));

        Group group = new Group(new ConcurrentLinkedQueue<>(), new Semaphore(0));
        int called = 0;
        for (Member member : members) {
            member.instance = instances.get(member.execution.stream);
            if (member.instance != null) {
                member.group = group;
                member.moveTo(Stage.CALLED);
                called++;
            }
        }
        if (me.stage == Stage.CALLED) {
            decide(me);
        }
        group.finished().acquireUninterruptibly(called);

        events.insert(group.decided().stream()
                .flatMap(execution -> execution.rows.stream())
                .toList());
        instances.forEach(
                (stream, instance) -> requireNonNull(repositories.get(stream)).giveBack(stream, instance));
        engine.pipeline()
                .publishPrepared(
                        group.decided().stream()
                                .flatMap(execution -> execution.outgoing.stream())
                                .toList(),
                        Monitor.NONE);
    }

    /** Callers of one aggregate wait for it together. Alone, they would keep it locked in turns, and never meet again. */
    private Map<String, StreamStore.Head> lock(List<String> streams) {
        return streams.size() == 1
                ? Map.of(streams.get(0), streamStore.lockStream(streams.get(0)))
                : streamStore.tryLockStreams(streams);
    }

    private void decide(Member member) {
        Instance instance = requireNonNull(member.instance);
        Group group = requireNonNull(member.group);
        synchronized (instance) {
            if (instance.spoiled) {
                member.stage = Stage.TAKEN;
            } else {
                member.execution.run(
                        instance,
                        decision -> decision.stream()
                                .map(engine.pipeline()::prepare)
                                .toList());
                group.decided().add(member.execution);
                member.stage = Stage.DECIDED;
            }
        }
        group.finished().release();
    }
}
