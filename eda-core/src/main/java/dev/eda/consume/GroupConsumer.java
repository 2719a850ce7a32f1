package dev.eda.consume;

import dev.eda.deliver.ConsumerContext;
import dev.eda.deliver.Delivery;
import dev.eda.deliver.EventReader;
import dev.eda.listener.Route;
import dev.eda.listener.Routes;
import dev.eda.spi.EngineClock;
import dev.eda.spi.Loop;
import dev.eda.spi.Membership;
import dev.eda.spi.Message;
import dev.eda.spi.Partition;
import dev.eda.spi.Problem;
import dev.eda.spi.Provider;
import dev.eda.spi.Received;
import dev.eda.spi.Roster;
import dev.eda.spi.Stopwatch;
import dev.eda.spi.Storage;
import dev.eda.spi.Workers;
import dev.eda.spi.Workload;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads one group's events from a provider, and runs them in lanes. Its own thread only fetches and acknowledges. */
public final class GroupConsumer {

    private static final Duration WAIT_WHEN_IDLE = Duration.ofSeconds(1);
    private static final Duration WAIT_WHEN_BUSY = Duration.ofMillis(100);

    private final Provider provider;
    private final Membership membership;
    private final Supplier<Routes> localRoutes;
    private final EventReader reader;
    private final Workers workers;
    private final EngineClock clock;
    private final Duration shutdownTimeout;
    private final RetryStrategy strategy;
    private final Lanes lanes;
    private final Loop loop;
    private volatile @Nullable Windows current;

    /** How many times the events of a fetch have been submitted. */
    private final AtomicLong rounds = new AtomicLong();

    /** A consumer that shares the group's events with its other instances, and parks what has to wait. */
    public static GroupConsumer parking(
            Provider provider,
            Storage storage,
            Membership membership,
            Roster roster,
            Supplier<Routes> routes,
            Semaphore connections,
            ConsumerContext context) {
        String group = membership.group();
        Delivery delivery = context.delivery(storage.receipts(group), connections);
        return new GroupConsumer(
                provider,
                membership,
                routes,
                context,
                self -> new ParkingStrategy(self, group, storage.parking(group), roster, routes, delivery, context));
    }

    /**
     * A consumer whose retries wait in their lane.
     *
     * @param giveUp stores a dead letter before it returns; null to keep them in memory
     */
    public static GroupConsumer inLane(
            Provider provider,
            Membership membership,
            InLaneDispatcher.@Nullable GiveUp giveUp,
            Supplier<Routes> routes,
            Semaphore connections,
            ConsumerContext context) {
        Delivery delivery = context.delivery(null, connections);
        return new GroupConsumer(
                provider,
                membership,
                routes,
                context,
                self -> new InLaneStrategy(self, routes, delivery, context, giveUp));
    }

    private GroupConsumer(
            Provider provider,
            Membership membership,
            Supplier<Routes> localRoutes,
            ConsumerContext context,
            Function<GroupConsumer, RetryStrategy> strategyFactory) {
        this.provider = provider;
        this.membership = membership;
        this.localRoutes = localRoutes;
        this.reader = context.reader();
        this.workers = context.workers();
        this.clock = context.clock();
        this.shutdownTimeout = context.shutdownTimeout();
        this.strategy = strategyFactory.apply(this);
        this.lanes =
                new Lanes(workers, context.executor(), context.concurrency(), new FanOut(strategy.dispatcher())::run);

        this.loop = workers.loopKeepingJvmAlive("eda-consumer-" + membership.group(), new Loop.Job() {
            @Override
            public Duration round() {
                consume();
                return Duration.ZERO;
            }

            @Override
            public void finish() {
                drain();
            }
        });
        lanes.open();
        clock.onAdvance(this::wakeUp);
    }

    /** Returns once the group's starting point is fixed. */
    public void start() {
        if (current == null && !loop.isRunning()) {
            current = open();
        }
        resume();
    }

    /** Starts again, and leaves it to the consumer's thread to connect. */
    public void resume() {
        loop.start();
    }

    private Windows open() {
        return new Windows(provider, membership, () -> localRoutes.get().wanted(), workers, shutdownTimeout);
    }

    /** Stops fetching. Several consumers can wind down side by side before {@link #stop} waits for each. */
    public void requestStop() {
        loop.requestStop();
        wakeUp();
    }

    public void stop() {
        requestStop();
        loop.stop(shutdownTimeout.plusSeconds(2));
    }

    /** Says that a parked event has been made due. */
    public void lookAtParking() {
        strategy.lookAtParking();
    }

    public Stream<Problem> problems() {
        return strategy.problems().stream();
    }

    void wakeUp() {
        Windows windows = current;
        if (windows != null) {
            windows.receiver().wakeUp();
        }
    }

    public void pauseOnly(Set<String> listenerIds) {
        strategy.pauseOnly(listenerIds);
    }

    public ConsumerState state() {
        Windows windows = current;
        return windows == null
                ? new ConsumerState(membership, Set.of(), Duration.ZERO, strategy.tripped())
                : new ConsumerState(
                        membership, windows.where(Window::isOpen), windows.longestWait(), strategy.tripped());
    }

    public long finished() {
        return lanes.finished();
    }

    public Workload workload() {
        Windows windows = current;
        if (windows == null) {
            return Workload.BUSY;
        }
        // A round must end after the look, or the last fetch might not have reached the lanes.
        if (!windows.receiver().isCaughtUp() || !awaitRound()) {
            wakeUp();
            return Workload.BUSY;
        }
        return strategy.workload(windows).and(lanes.workload(clock));
    }

    private boolean awaitRound() {
        long before = rounds.get();
        Stopwatch waited = workers.stopwatch();
        wakeUp();
        while (rounds.get() == before && !waited.hasReached(WAIT_WHEN_BUSY)) {
            workers.pause(Duration.ofNanos(100_000));
        }
        return rounds.get() != before;
    }

    /** Returns a test for whether this instance has since let go of the partition. */
    BooleanSupplier watch(Partition partition) {
        Windows windows = current;
        Window window = windows == null ? null : windows.find(partition);
        return () -> window == null || window.isAbandoned();
    }

    Lanes lanes() {
        return lanes;
    }

    private void consume() {
        Windows windows = current;
        if (windows == null) {
            // Taking events only to hand them back repeats others, and somebody else's queue may count that against
            // them.
            strategy.checkStore();
            windows = open();
            current = windows;
        }
        try {
            fetch(windows);
        } catch (RuntimeException | Error e) {
            current = null;
            try {
                windows.close();
            } catch (RuntimeException closing) {
                e.addSuppressed(closing);
            }
            throw e;
        }
    }

    private void fetch(Windows windows) {
        windows.throwIfFailed();
        windows.acknowledgeFinished();
        Duration untilDue = strategy.submitDue(windows, lanes);
        Duration wait = windows.where(window -> !window.isEmpty()).isEmpty() ? WAIT_WHEN_IDLE : WAIT_WHEN_BUSY;
        Set<Partition> wanted = strategy.wantsMore() ? windows.where(Window::hasRoom) : Set.of();
        List<Received> batch = windows.receiver().poll(wanted, untilDue.compareTo(wait) < 0 ? untilDue : wait);

        Routes routes = strategy.afterFetch(windows, !batch.isEmpty());
        Instant now = clock.now();
        List<Work> work = new ArrayList<>(batch.size());
        for (Received received : batch) {
            Message message = received.message();
            String only = received.replayFor();
            Route route = only == null
                    ? routes.route(message.destination(), message.eventType())
                    : routes.routeTo(only, message.destination(), message.eventType());
            Window window = windows.of(received.partition());
            if (route.recipients().isEmpty()) {
                window.skip(received.position());
            } else {
                Window.Slot slot = window.add(received.position(), message.body().length);
                work.add(new FetchedEvent(windows, window, slot, received, route, reader, now));
            }
        }
        if (strategy.awaitReady(windows, () -> keepPartitions(windows))) {
            lanes.submit(work);
            rounds.incrementAndGet();
        }
    }

    private boolean keepPartitions(Windows windows) {
        windows.acknowledgeFinished();
        windows.receiver().poll(Set.of(), WAIT_WHEN_BUSY);
        return loop.isRunning();
    }

    /** Polling goes on meanwhile, so that the partitions aren't lost while their last events run. */
    private void drain() {
        Windows windows = current;
        if (windows == null) {
            return;
        }
        Stopwatch waited = workers.stopwatch();
        try {
            while (!windows.drain() && !waited.hasReached(shutdownTimeout)) {
                keepPartitions(windows);
            }
        } finally {
            current = null;
            windows.close();
        }
    }
}
