package dev.eda.consume;

import static java.util.Objects.requireNonNull;

import dev.eda.deliver.ConsumerContext;
import dev.eda.deliver.DeadLetterTopic;
import dev.eda.listener.Recipient;
import dev.eda.listener.Route;
import dev.eda.listener.Routes;
import dev.eda.relay.TenantDatabases;
import dev.eda.schedule.Scheduler;
import dev.eda.schedule.Task;
import dev.eda.spi.Provider;
import dev.eda.spi.Workload;
import dev.eda.store.FilteringReceiver;
import dev.eda.store.Roster;
import dev.eda.store.Storage;
import dev.eda.transport.Membership;
import dev.eda.transport.Message;
import dev.eda.transport.Partition;
import dev.eda.transport.Received;
import dev.eda.transport.Receiver;
import dev.eda.workers.Loop;
import dev.eda.workers.Problem;
import dev.eda.workers.Stopwatch;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Reads one group's events, and gives the scheduler a task for each listener. Its own thread runs no listener. */
public final class GroupConsumer {

    private static final Log log = LogFactory.getLog(GroupConsumer.class);

    private static final Duration WAIT_WHEN_IDLE = Duration.ofSeconds(1);
    private static final Duration WAIT_WHEN_BUSY = Duration.ofMillis(100);

    /** What a consumer reads, and for whom. */
    public record Source(Provider provider, Membership membership, Supplier<Routes> routes) {}

    private final Source source;
    private final Windows windows;
    private final RetryStrategy strategy;
    private final Scheduler scheduler;
    private final ConsumerContext context;
    private final Loop loop;

    /** How many times the events of a fetch have been submitted. */
    private final AtomicLong rounds = new AtomicLong();

    /** A consumer that shares the group's events with its other instances, and parks what has to wait. */
    public static GroupConsumer parking(
            Source source,
            Storage storage,
            TenantDatabases tenantDatabases,
            Roster roster,
            Scheduler scheduler,
            ConsumerContext context) {
        Windows windows = new Windows(context.workers(), scheduler);
        RetryStrategy strategy = new ParkingStrategy(
                source.membership().group(),
                windows,
                scheduler,
                storage,
                tenantDatabases,
                roster,
                source.routes(),
                context);
        return new GroupConsumer(source, windows, strategy, scheduler, context);
    }

    /** A consumer whose retries wait in their lane. Without a topic, its dead letters stay in memory. */
    public static GroupConsumer inLane(
            Source source, @Nullable DeadLetterTopic topic, Scheduler scheduler, ConsumerContext context) {
        RetryStrategy strategy = new InLaneStrategy(scheduler, source.routes(), context, topic);
        Windows windows = new Windows(context.workers(), scheduler);
        windows.letAttemptsHoldPartitions();
        return new GroupConsumer(source, windows, strategy, scheduler, context);
    }

    private GroupConsumer(
            Source source, Windows windows, RetryStrategy strategy, Scheduler scheduler, ConsumerContext context) {
        this.source = source;
        this.windows = windows;
        this.strategy = strategy;
        this.scheduler = scheduler;
        this.context = context;
        this.loop = context.workers()
                .loopKeepingJvmAlive("eda-consumer-" + source.membership().group(), new Loop.Job() {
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
        context.clock().onAdvance(windows::wakeUp);
    }

    /** Returns once the group's starting point is fixed. */
    public void start() {
        if (windows.receiver() == null && !loop.isRunning()) {
            open();
        }
        resume();
    }

    /** Starts again, and leaves it to the consumer's thread to connect. */
    public void resume() {
        loop.start();
    }

    /** Stops fetching. Several consumers can wind down side by side before {@link #stop} waits for each. */
    public void requestStop() {
        loop.requestStop();
        windows.wakeUp();
    }

    public void stop() {
        requestStop();
        loop.stop(context.shutdownTimeout().plusSeconds(2));
    }

    private void open() {
        strategy.start();
        windows.open(
                assignments -> source.provider()
                        .open(source.membership(), () -> source.routes().get().wanted(), assignments),
                strategy::letGo,
                () -> source.routes()
                        .get()
                        .localListeners()
                        .map(context.watchdog()::timeoutOf)
                        .max(Comparator.naturalOrder())
                        .orElse(Duration.ZERO));
        if (receiver() instanceof FilteringReceiver filtering) {
            filtering.readOnly(() -> {
                Routes routes = strategy.latestRoutes();
                return (destination, eventType) ->
                        !routes.route(destination, eventType).recipients().isEmpty();
            });
        }
    }

    private void consume() {
        if (windows.receiver() == null) {
            // Taking events only to hand them back repeats others, and a foreign queue may count that against them.
            strategy.checkStore();
            open();
        }
        try {
            fetch();
        } catch (RuntimeException | Error e) {
            try {
                windows.close();
            } catch (RuntimeException closing) {
                e.addSuppressed(closing);
            }
            throw e;
        }
    }

    private void fetch() {
        windows.throwIfFailed();
        windows.acknowledgeFinished();
        Duration untilUpkeep = strategy.upkeep();
        Duration wait = windows.all().stream().allMatch(Window::isEmpty) ? WAIT_WHEN_IDLE : WAIT_WHEN_BUSY;
        Set<Partition> wanted = strategy.wantsMore() && !windows.areFull() ? windows.where(Window::hasRoom) : Set.of();
        List<Received> batch = receiver().poll(wanted, untilUpkeep.compareTo(wait) < 0 ? untilUpkeep : wait);

        Routes routes = strategy.afterFetch(!batch.isEmpty());
        Instant now = context.clock().now();
        Stopwatch age = context.workers().stopwatch();
        List<FetchedTask> tasks = new ArrayList<>(batch.size());
        for (Received received : batch) {
            addTasks(received, routes, now, age, tasks);
        }
        if (strategy.awaitReady(this::keepPartitions)) {
            strategy.beforeSubmit(tasks);
            scheduler.submit(tasks);
            rounds.incrementAndGet();
        }
    }

    private void addTasks(Received received, Routes routes, Instant now, Stopwatch age, List<FetchedTask> tasks) {
        Message message = received.message();
        String only = received.replayFor();
        Route route = only == null
                ? routes.route(message.destination(), message.eventType())
                : routes.routeTo(only, message.destination(), message.eventType());
        Window window = windows.of(received.partition());
        if (route.recipients().isEmpty()) {
            window.skip(received.position());
            if (receiver() instanceof FilteringReceiver filtering) {
                filtering.unwanted(message.destination(), message.eventType());
            }
            return;
        }
        FetchedEvent event = new FetchedEvent(window, received, route.presentType(), context.reader(), now, age);
        int first = tasks.size();
        for (Recipient recipient : route.recipients()) {
            tasks.add(window.add(
                    received.position(),
                    event.bytes(),
                    event.tenant,
                    slot -> strategy.newTask(event, recipient, slot)));
        }
        if (route.recipients().size() > 1) {
            Task.link(List.copyOf(tasks.subList(first, tasks.size())));
        }
    }

    private boolean keepPartitions() {
        windows.acknowledgeFinished();
        receiver().poll(Set.of(), WAIT_WHEN_BUSY);
        return loop.isRunning();
    }

    /** Polling goes on meanwhile, so that the partitions aren't lost while their last events run. */
    private void drain() {
        Stopwatch waited = context.workers().stopwatch();
        try {
            while (windows.receiver() != null && (!windows.drain() || strategy.isBusy())) {
                if (waited.hasReached(context.shutdownTimeout())) {
                    log.warn(
                            "A listener of the group " + source.membership().group()
                                    + " is still running at the end of eda.shutdown-timeout. Its events count as not handled, and may be delivered again.");
                    break;
                }
                keepPartitions();
            }
        } finally {
            strategy.stop();
            if (windows.receiver() != null) {
                windows.close();
            }
        }
    }

    private Receiver receiver() {
        return requireNonNull(windows.receiver());
    }

    /** Says that a parked event has been made due. */
    public void lookAtParking() {
        strategy.lookAtParking();
    }

    public void pauseOnly(Set<String> listenerIds) {
        strategy.pauseOnly(listenerIds);
    }

    public Stream<Problem> problems() {
        return strategy.problems();
    }

    public ConsumerState state() {
        return new ConsumerState(
                source.membership(),
                windows.where(Window::isOpen),
                windows.longestWait(),
                strategy.tripped(),
                windows.blockers());
    }

    /** What is left to do before the scheduler, and in the parking. */
    public Workload workload() {
        Receiver receiver = windows.receiver();
        // A round must end after the look, or the last fetch might not have reached the scheduler.
        if (receiver == null || !receiver.isCaughtUp() || !awaitRound()) {
            windows.wakeUp();
            return Workload.BUSY;
        }
        return strategy.workload();
    }

    private boolean awaitRound() {
        long before = rounds.get();
        Stopwatch waited = context.workers().stopwatch();
        windows.wakeUp();
        while (rounds.get() == before && !waited.hasReached(WAIT_WHEN_BUSY)) {
            context.workers().pause(Duration.ofNanos(100_000));
        }
        return rounds.get() != before;
    }
}
