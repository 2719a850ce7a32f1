package dev.eda.memory;

import static java.util.Objects.requireNonNullElse;

import dev.eda.DeadLetterEntry;
import dev.eda.EventEnvelope;
import dev.eda.EventPublishException;
import dev.eda.consume.ConsumerContext;
import dev.eda.consume.Dispatcher;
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
import dev.eda.spi.Outgoing;
import dev.eda.spi.Outlet;
import dev.eda.spi.TransactionInfo;
import dev.eda.spi.Workload;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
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

    /**
     * How the bus runs.
     *
     * @param onCallersThread true for {@code memory}
     * @param capacity how many events may be queued, and how many delayed
     */
    public record Settings(
            boolean onCallersThread, Executor executor, int concurrency, int capacity, boolean deadLetters) {}

    private final Settings settings;
    private final Supplier<Routes> routes;
    private final EventReader reader;
    private final MemoryDeadLetters deadLetters;
    private final EngineClock clock;
    private final InLaneDispatcher dispatcher;
    private final FanOut fanOut;
    private final Lanes lanes;
    private final DelayedEvents delayed;
    private final ThreadLocal<Caller> callers = ThreadLocal.withInitial(Caller::new);
    private final Admission admission;

    public InProcessBus(Settings settings, Supplier<Routes> routes, ConsumerContext context) {
        this.settings = settings;
        this.routes = routes;
        this.reader = context.reader();
        this.deadLetters = context.memoryDeadLetters();
        this.clock = context.clock();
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
        this.admission = new Admission(
                settings.capacity(),
                lanes,
                delayed,
                deadLetters,
                () -> callers.get().isListener());
    }

    /** Until then events only queue, because their listeners may not be registered yet. */
    public void start() {
        admission.open();
        lanes.open();
        delayed.hold(false);
    }

    /** From now on only listeners may publish. */
    public void stop() {
        admission.close();
        delayed.hold(true);
    }

    /** Waits for what is queued, and for what that publishes in turn. Returns how many events are left. */
    public int drain(Duration patience) {
        try {
            // A listener that stops the bus can't wait for itself.
            if (admission.hasOpened() && !callers.get().isListener()) {
                lanes.awaitFewerThan(1, patience);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return lanes.pending();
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
        admission.admit(event, transaction != null);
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
    public void acceptForGood(Outgoing outgoing) {
        EventEnvelope event = outgoing.envelope();
        CompletableFuture<Boolean> outcome = new CompletableFuture<>();
        Runnable deliver = () -> deliverReporting(event, outcome);
        Caller caller = callers.get();
        // An event with a key takes its lane, so that two callers' events of that key don't run at once.
        if (runsOn(caller) && !caller.isListener() && event.key() == null) {
            caller.run(deliver);
        } else {
            lanes.submit(List.of(new Work.Action(Work.laneOf(event), deliver)));
        }
        try {
            outcome.join();
        } catch (CompletionException e) {
            throw new EventPublishException("A listener gave up on " + event, requireNonNullElse(e.getCause(), e));
        }
    }

    private void deliverReporting(EventEnvelope event, CompletableFuture<Boolean> outcome) {
        List<Throwable> failures = new ArrayList<>(0);
        try {
            Dispatcher reporting =
                    dispatcher.givingUpTo((recipient, arrival, attempts, failure) -> failures.add(failure));
            Routed routed = route(event, event.timestamp(), clock.now());
            routed.recipients().forEach(recipient -> reporting.deliver(recipient, routed.event()));
        } catch (RuntimeException | Error e) {
            failures.add(e);
        }
        if (failures.isEmpty()) {
            outcome.complete(true);
        } else {
            outcome.completeExceptionally(failures.get(0));
        }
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
        return settings.onCallersThread() && admission.hasOpened() && !caller.isInLane();
    }

    private List<Queued> queue(List<Outgoing> events, Gate gate, Consumer<EventEnvelope> ifDelayed) {
        List<Queued> queued = new ArrayList<>(events.size());
        for (EventEnvelope event : dueNow(events, ifDelayed)) {
            queued.add(new Queued(event, gate));
        }
        return queued;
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
            if (passed.await(Admission.PATIENCE_WITH_LISTENERS.toMillis(), TimeUnit.MILLISECONDS)) {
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
        Route route = routes.get().route(event.destination(), event.eventType());
        fanOut.deliver(
                reader.read(event, route.presentType(), event.timestamp(), event.timestamp()), route.recipients());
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
        admission.refuseIfStopped();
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
