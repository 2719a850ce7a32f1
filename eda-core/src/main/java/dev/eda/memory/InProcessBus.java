package dev.eda.memory;

import dev.eda.DeadLetterEntry;
import dev.eda.EventEnvelope;
import dev.eda.EventPublishException;
import dev.eda.consume.ConsumerContext;
import dev.eda.consume.FanOut;
import dev.eda.consume.InLaneDispatcher;
import dev.eda.consume.Lanes;
import dev.eda.consume.Routed;
import dev.eda.consume.Work;
import dev.eda.deliver.Arrival;
import dev.eda.deliver.Delivery;
import dev.eda.deliver.EventReader;
import dev.eda.deliver.MemoryDeadLetters;
import dev.eda.deliver.RetrySchedule;
import dev.eda.listener.Recipient;
import dev.eda.listener.Route;
import dev.eda.listener.Routes;
import dev.eda.spi.EngineClock;
import dev.eda.spi.Failure;
import dev.eda.spi.Handling;
import dev.eda.spi.Outgoing;
import dev.eda.spi.Outlet;
import dev.eda.spi.TransactionInfo;
import dev.eda.spi.Workload;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * The outlet of {@code memory} and {@code executor}. Events run in lanes; only on {@code memory}, and outside a
 * transaction, do they run on the publisher's thread instead.
 */
public final class InProcessBus implements Outlet {

    private static final Log log = LogFactory.getLog(InProcessBus.class);

    /** A transaction that waits for room holds a connection and locks, which the listeners ahead may need. */
    private static final Duration PATIENCE_IN_TRANSACTION = Duration.ofSeconds(10);

    /**
     * A publisher may be a thread that a listener is waiting for, such as that of an {@code @Async} call. Nothing
     * tells it from any other, so a wait for listeners that lasts this long is taken for a deadlock.
     */
    private static final Duration PATIENCE_WITH_LISTENERS = Duration.ofSeconds(5);

    /**
     * How the bus runs.
     *
     * @param onCallersThread true for {@code memory}
     * @param capacity how many events may be queued, and how many delayed
     */
    public record Settings(
            boolean onCallersThread, Executor executor, int concurrency, int capacity, boolean deadLetters) {}

    private enum State {
        NEW,
        RUNNING,
        STOPPED
    }

    private final Settings settings;
    private final Supplier<Routes> routes;
    private final EventReader reader;
    private final MemoryDeadLetters deadLetters;
    private final EngineClock clock;
    private final Duration shutdownTimeout;
    private final InLaneDispatcher dispatcher;
    private final FanOut fanOut;
    private final Lanes lanes;
    private final DelayedEvents delayed;
    private final ThreadLocal<Caller> callers = ThreadLocal.withInitial(Caller::new);
    private volatile State state = State.NEW;

    public InProcessBus(Settings settings, Supplier<Routes> routes, ConsumerContext context) {
        this.settings = settings;
        this.routes = routes;
        this.reader = context.reader();
        this.deadLetters = context.memoryDeadLetters();
        this.clock = context.clock();
        this.shutdownTimeout = context.shutdownTimeout();
        Delivery delivery = context.delivery(null, new Semaphore(Integer.MAX_VALUE));
        int defaultRetries = settings.onCallersThread() ? 0 : ConsumerContext.RETRIES_IN_LANE;
        this.dispatcher = new InLaneDispatcher(
                delivery, new RetrySchedule(context.retries(), defaultRetries), clock, this::giveUp);
        this.fanOut = new FanOut(delivery, dispatcher);
        this.lanes = new Lanes(
                settings.executor(),
                settings.concurrency(),
                run -> callers.get().inLane(() -> fanOut.run(run)));
        this.delayed = new DelayedEvents(clock, due -> lanes.submit(List.of(new Queued(due, Gate.open(clock.now())))));
    }

    /** Until then events only queue, because their listeners may not be registered yet. */
    public void start() {
        state = State.RUNNING;
        lanes.open();
        delayed.hold(false);
    }

    /** Delivers what is queued, and what that publishes in turn. */
    public void stop() {
        if (state != State.RUNNING) {
            return;
        }
        state = State.STOPPED;
        delayed.hold(true);
        try {
            if (!callers.get().isListener() && !lanes.awaitFewerThan(1, shutdownTimeout)) {
                log.warn(lanes.pending() + " in-memory event(s) are still undelivered, and will be lost on exit");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    public void close() {
        delayed.close();
    }

    public Workload workload() {
        return delayed.workload().and(lanes.workload(clock));
    }

    public long finished() {
        return lanes.finished();
    }

    @Override
    public long maxEventSize() {
        return UNLIMITED;
    }

    @Override
    public void admit(EventEnvelope event, @Nullable TransactionInfo transaction) {
        if (deadLetters.isFull()) {
            throw new EventPublishException("Can't publish " + event + ": the in-memory dead letters are full."
                    + " Replay or discard some, or raise eda.dead-letters.capacity.");
        }
        if (event.deliverAt() != null && delayed.size() >= settings.capacity()) {
            throw full(event, "delayed");
        }
        // A listener is never made to wait: the queue may be waiting for it.
        if ((state == State.STOPPED || lanes.pending() >= settings.capacity())
                && !callers.get().isListener()) {
            // Another provider's listener may still be draining, and what it publishes mustn't be refused.
            if (state == State.STOPPED && Handling.ofThread().event() != null) {
                return;
            }
            refuseIfStopped();
            try {
                awaitRoom(event, transaction);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new EventPublishException("Interrupted while waiting to publish " + event, e);
            }
            refuseIfStopped();
        }
    }

    private void awaitRoom(EventEnvelope event, @Nullable TransactionInfo transaction) throws InterruptedException {
        if (state == State.NEW || transaction != null) {
            Duration patience = state == State.NEW ? Duration.ZERO : PATIENCE_IN_TRANSACTION;
            if (!lanes.awaitFewerThan(settings.capacity(), patience)) {
                throw full(event, "queued");
            }
            return;
        }
        long finished = lanes.finished();
        while (!lanes.awaitFewerThan(settings.capacity(), PATIENCE_WITH_LISTENERS)) {
            refuseIfStopped();
            long before = finished;
            finished = lanes.finished();
            if (finished == before && lanes.pending() < 2L * settings.capacity()) {
                log.warn("The queue is full and has stopped moving, so " + event + " is let in beyond"
                        + " eda.executor.queue-capacity. A listener may be waiting for this thread.");
                return;
            }
        }
    }

    private void refuseIfStopped() {
        if (state == State.STOPPED) {
            throw new EventPublishException("The event bus is stopped, and an in-memory provider can't keep events");
        }
    }

    private EventPublishException full(EventEnvelope event, String kind) {
        return new EventPublishException("Can't publish " + event + ": " + settings.capacity() + " events are already "
                + kind + " in memory. Raise eda.executor.queue-capacity, or add eda-jdbc.");
    }

    @Override
    public void accept(List<Outgoing> events) {
        Caller caller = callers.get();
        if (!runsOn(caller)) {
            lanes.submit(queue(events, Gate.open(clock.now()), delayed::add));
            return;
        }
        EventEnvelope only = events.get(0).envelope();
        if (events.size() == 1 && only.deliverAt() == null && !caller.isListener() && lanes.pending() == 0) {
            // The common case: nothing to wait for, and nothing to gather.
            caller.run(() -> deliver(only));
            return;
        }
        List<EventEnvelope> now = dueNow(events, delayed::add);
        BooleanSupplier turn = reserveTurn(now);
        caller.run(() -> {
            if (caller.isDiverted() || !turn.getAsBoolean()) {
                caller.divert();
                Gate gate = Gate.open(clock.now());
                lanes.submit(now.stream().map(event -> new Queued(event, gate)).toList());
                return;
            }
            fanOut.deliver(now.stream()
                    .map(event -> route(event, event.timestamp(), clock.now()))
                    .toList());
        });
    }

    @Override
    public void acceptAfter(TransactionInfo ended, List<Outgoing> events) {
        stage(events).complete(true);
    }

    /** The events take their place in line now: after the commit, the next holder of a lock could overtake them. */
    @Override
    public Staged stage(List<Outgoing> events) {
        Gate gate = new Gate();
        List<EventEnvelope> later = new ArrayList<>();
        List<Queued> queued = queue(events, gate, later::add);
        lanes.submit(queued);
        return committed ->
                // If this thread is delivering an event, that one's other listeners must see it before these.
                callers.get().afterCurrentEvent(() -> {
                    gate.decide(committed ? clock.now() : null);
                    lanes.reconsider(queued);
                    if (committed) {
                        later.forEach(delayed::add);
                    }
                });
    }

    private boolean runsOn(Caller caller) {
        return settings.onCallersThread() && state != State.NEW && !caller.isInLane();
    }

    private List<Queued> queue(List<Outgoing> events, Gate gate, Consumer<EventEnvelope> ifDelayed) {
        return dueNow(events, ifDelayed).stream()
                .map(event -> new Queued(event, gate))
                .toList();
    }

    private List<EventEnvelope> dueNow(List<Outgoing> events, Consumer<EventEnvelope> ifDelayed) {
        List<EventEnvelope> now = new ArrayList<>(events.size());
        for (Outgoing event : events) {
            Instant deliverAt = event.envelope().deliverAt();
            if (deliverAt != null && deliverAt.isAfter(clock.now())) {
                ifDelayed.accept(event.envelope());
            } else {
                now.add(event.envelope());
            }
        }
        return now;
    }

    /**
     * Returns a wait for the events of the same keys that were committed earlier and are still in their lanes. It
     * answers false if it gave up.
     */
    private BooleanSupplier reserveTurn(List<EventEnvelope> events) {
        List<Object> busy = lanes.pending() == 0
                ? List.of()
                : events.stream()
                        .map(Work::laneOf)
                        .distinct()
                        .filter(lanes::isInUse)
                        .toList();
        if (busy.isEmpty()) {
            return () -> true;
        }
        CountDownLatch passed = new CountDownLatch(busy.size());
        lanes.submit(busy.stream()
                .map(lane -> new Work.Action(lane, passed::countDown))
                .toList());
        return () -> awaitTurn(passed, events.get(0));
    }

    private static boolean awaitTurn(CountDownLatch passed, EventEnvelope first) {
        try {
            if (passed.await(PATIENCE_WITH_LISTENERS.toMillis(), TimeUnit.MILLISECONDS)) {
                return true;
            }
            log.warn("An earlier event of the same key is still being handled, so " + first + " will follow it in the"
                    + " background. Its listener may be waiting for this thread; eda.provider=executor avoids that.");
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return false;
    }

    private void deliver(EventEnvelope event) {
        Routed routed = route(event, event.timestamp(), event.timestamp());
        fanOut.deliver(routed.event(), routed.recipients());
    }

    private Routed route(EventEnvelope event, Instant arrivedAt, Instant receivedAt) {
        Route route = routes.get().route(event.destination(), event.eventType());
        return new Routed(reader.read(event, route.presentType(), arrivedAt, receivedAt), route.recipients());
    }

    private void giveUp(Recipient recipient, Arrival event, int attempts, Throwable failure) {
        String listenerId = recipient.listener().id();
        if (settings.deadLetters()) {
            deadLetters.keep(
                    listenerId, event.envelope(), attempts, failure, () -> replay(listenerId, event.envelope()));
        } else if (!callers.get().throwToPublisher(failure)) {
            log.error(
                    "Listener " + listenerId + " gave up on " + event.envelope() + ", and dead letters are off",
                    failure);
        }
    }

    /** Adds a dead letter that the application made. */
    public void store(DeadLetterEntry entry) {
        deadLetters.add(
                entry.listenerId(),
                entry.envelope(),
                Failure.of(entry),
                entry.attempts(),
                () -> replay(entry.listenerId(), entry.envelope()));
    }

    private void replay(String listenerId, EventEnvelope event) {
        refuseIfStopped();
        Route route = routes.get().route(event.destination(), event.eventType());
        Recipient recipient = route.recipient(listenerId)
                .orElseThrow(() -> new EventPublishException("No listener '" + listenerId + "' listens to " + event));
        Runnable replay = () ->
                dispatcher.replay(recipient, reader.read(event, route.presentType(), event.timestamp(), clock.now()));
        Caller caller = callers.get();
        if (runsOn(caller) && !TransactionSynchronizationManager.isActualTransactionActive()) {
            caller.run(replay);
        } else {
            lanes.submit(List.of(new Work.Action(Work.laneOf(event), replay)));
        }
    }

    private final class Queued implements Work.Event {

        private final EventEnvelope event;
        private final Gate gate;
        private final Object lane;
        private final boolean forBatch;

        Queued(EventEnvelope event, Gate gate) {
            this.event = event;
            this.gate = gate;
            this.lane = Work.laneOf(event);
            this.forBatch =
                    routes.get().route(event.destination(), event.eventType()).batch();
        }

        @Override
        public Object lane() {
            return lane;
        }

        @Override
        public boolean isReady() {
            return gate.isDecided();
        }

        @Override
        public boolean isForBatch() {
            return forBatch;
        }

        @Override
        public @Nullable Routed begin() {
            Instant committedAt = gate.committedAt();
            return committedAt == null ? null : route(event, committedAt, clock.now());
        }

        @Override
        public void end(@Nullable Throwable engineFailure) {
            if (engineFailure != null) {
                log.error("Delivery of " + event + " failed inside EDA", engineFailure);
            }
        }
    }
}
