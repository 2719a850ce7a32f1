package dev.eda.memory;

import dev.eda.DeadLetterEntry;
import dev.eda.EventEnvelope;
import dev.eda.EventPublishException;
import dev.eda.Redaction;
import dev.eda.deliver.ConsumerContext;
import dev.eda.deliver.DecodedEvent;
import dev.eda.deliver.Delivery;
import dev.eda.deliver.DeliveryPolicy;
import dev.eda.deliver.Dispatcher;
import dev.eda.deliver.EventReader;
import dev.eda.deliver.MemoryDeadLetters;
import dev.eda.deliver.RetrySchedule;
import dev.eda.listener.Recipient;
import dev.eda.listener.Route;
import dev.eda.listener.Routes;
import dev.eda.schedule.Scheduler;
import dev.eda.spi.Outgoing;
import dev.eda.spi.PublishTarget;
import dev.eda.spi.Tenants;
import dev.eda.spi.Timers;
import dev.eda.spi.TransactionInfo;
import dev.eda.spi.Workload;
import dev.eda.store.Failure;
import dev.eda.store.ListenerBacklog;
import dev.eda.workers.EngineClock;
import dev.eda.workers.Stopwatch;
import dev.eda.workers.Workers;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * The publish target of {@code memory} and {@code executor}. Events run in lanes; only on {@code memory}, and outside a
 * transaction, do they run on the publisher's thread instead.
 */
public final class InProcessBus implements PublishTarget {

    private static final Log log = LogFactory.getLog(InProcessBus.class);

    private static final Duration DRAIN_LOOK = Duration.ofMillis(50);

    /**
     * How the bus runs.
     *
     * @param onCallersThread true for {@code memory}
     * @param threads how many of the executor's threads listeners may take
     * @param capacity how many events may be queued, and how many delayed
     * @param timerClock by which timers and delayed events fall due
     */
    public record Settings(
            boolean onCallersThread,
            Executor executor,
            Scheduler.Shares threads,
            int capacity,
            boolean deadLetters,
            InstantSource timerClock) {}

    private final Settings settings;
    private final Supplier<Routes> routes;
    private final EventReader reader;
    private final MemoryDeadLetters deadLetters;
    private final Workers workers;
    private final Tenants tenants;
    private final EngineClock clock;
    private final ThreadLocal<PublishingThread> callers = ThreadLocal.withInitial(PublishingThread::new);
    private final Scheduler scheduler;
    private final EventQueue queue;
    private final DirectDelivery direct;
    private final Consumer<EventEnvelope> deliverAtOnce = this::deliverAtOnce;
    private final MemoryTimers delayed;
    private final Admission admission;

    public InProcessBus(Settings settings, Supplier<Routes> routes, ConsumerContext context) {
        this.settings = settings;
        this.routes = routes;
        this.reader = context.reader();
        this.deadLetters = context.memoryDeadLetters();
        this.workers = context.workers();
        this.tenants = context.tenants();
        this.clock = context.clock();
        Delivery delivery = context.delivery();
        RetrySchedule schedule = context.schedule(settings.onCallersThread() ? 0 : ConsumerContext.RETRIES_IN_LANE);
        this.scheduler = new Scheduler(context.workers(), settings.executor(), settings.threads());
        this.queue = new EventQueue(
                scheduler,
                new Dispatcher(delivery, DeliveryPolicy.NONE, schedule, context, listener -> true),
                routes,
                context,
                callers::get);
        this.direct = new DirectDelivery(delivery, schedule, context, queue, callers::get, this::giveUp);
        this.delayed = new MemoryTimers(context.workers(), settings.timerClock(), due -> enqueue(List.of(due)));
        this.admission = new Admission(
                settings.capacity(),
                scheduler,
                queue,
                delayed,
                deadLetters,
                () -> callers.get().isListener());
    }

    /** Until then events only queue, because their listeners may not be registered yet. */
    public void start() {
        queue.open();
        admission.open();
        // The application's executor may drop a worker, and no later event need come to show that.
        if (!settings.onCallersThread()) {
            scheduler.start();
        }
        delayed.hold(false);
    }

    /** From now on only listeners may publish. */
    public void stop() {
        admission.close();
        delayed.hold(true);
    }

    /** Waits for what is queued, and for what that publishes in turn. Returns how many events are left. */
    public int drain(Duration timeout) {
        try {
            // A listener that stops the bus can't wait for itself.
            if (admission.hasOpened() && !callers.get().isListener()) {
                awaitDrained(timeout);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return queue.pending();
    }

    /** An event that only falls due after the time-out, as a debounced one may, isn't waited for. */
    private void awaitDrained(Duration timeout) throws InterruptedException {
        Stopwatch waited = workers.stopwatch();
        while (!waited.hasReached(timeout) && !scheduler.awaitFewerThan(1, DRAIN_LOOK)) {
            Workload left = scheduler.workload();
            Instant next = left.nextRetry();
            if (!left.busy()
                    && next != null
                    && next.isAfter(clock.now().plus(timeout).minus(waited.elapsed()))) {
                return;
            }
        }
    }

    public void close() {
        scheduler.close();
        delayed.close();
    }

    public Workload workload() {
        return delayed.workload().and(scheduler.workload());
    }

    public Map<String, ListenerBacklog> backlogs() {
        return scheduler.backlogs("a thread of the executor");
    }

    public long finished() {
        return scheduler.finished();
    }

    @Override
    public Optional<Timers> timers() {
        return Optional.of(delayed);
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
    public void accept(EventEnvelope event, byte @Nullable [] body) {
        PublishingThread caller = callers.get();
        if (runsOn(caller) && event.deliverAt() == null && !caller.isListener() && queue.pending() == 0) {
            // The common case: nothing to wait for, and nothing to gather.
            caller.runFirst(deliverAtOnce, event);
        } else {
            PublishTarget.super.accept(event, body);
        }
    }

    /** The event has only just been made, so the clock needn't be read again. */
    private void deliverAtOnce(EventEnvelope event) {
        Route route = routeOf(event);
        if (mustQueue(event, route)) {
            enqueue(List.of(event));
        } else {
            direct.deliver(
                    reader.read(event, route.presentType(), event.timestamp(), event.timestamp()), route.recipients());
        }
    }

    @Override
    public void accept(List<Outgoing> events) {
        PublishingThread caller = callers.get();
        List<EventEnvelope> now = dueNow(events, delayed::add);
        if (!runsOn(caller)) {
            enqueue(now);
            return;
        }
        BooleanSupplier mayRun = now.stream().anyMatch(event -> mustQueue(event, routeOf(event)))
                ? () -> false
                : queue.reservePlace(now);
        caller.run(() -> {
            if (caller.isDiverted() || !mayRun.getAsBoolean()) {
                caller.divert();
                enqueue(now);
            } else {
                direct.deliver(now.stream()
                        .map(event -> new DirectDelivery.Routed(
                                read(event), routeOf(event).recipients()))
                        .toList());
            }
        });
    }

    /** The first final failure is the outcome, and makes no dead letter. */
    @Override
    public void acceptDurably(Outgoing outgoing) {
        EventEnvelope event = outgoing.envelope();
        Queue<Throwable> failures = new ConcurrentLinkedQueue<>();
        GiveUp.Awaited report = (recipient, failed, attempts, failure) -> failures.add(failure);
        PublishingThread caller = callers.get();
        // An event with a key takes its lane, so that two callers' events of that key don't run at once.
        if (runsOn(caller) && !caller.isListener() && event.key() == null && !mustQueue(event, routeOf(event))) {
            caller.run(() -> direct.reportingTo(report)
                    .deliver(read(event), routeOf(event).recipients()));
        } else {
            CompletableFuture<Boolean> ended = new CompletableFuture<>();
            queue.submit(List.of(event), CommitOutcome.open(event.timestamp()), report, () -> ended.complete(true));
            ended.join();
        }
        if (!failures.isEmpty()) {
            throw new EventPublishException("A listener gave up on " + event, failures.element());
        }
    }

    @Override
    public void acceptAfter(TransactionInfo ended, List<Outgoing> events) {
        stage(events).complete(true);
    }

    /** The events take their place in line now: after the commit, the next holder of a lock could overtake them. */
    @Override
    public Staged stage(List<Outgoing> events) {
        CommitOutcome outcome = new CommitOutcome();
        List<EventEnvelope> later = new ArrayList<>();
        EventQueue.Submission queued = queue.submit(dueNow(events, later::add), outcome, this::giveUp, () -> {});
        return committed ->
                // If this thread is delivering an event, that one's other listeners must see it before these.
                callers.get().afterCurrentEvent(() -> {
                    outcome.decide(committed ? clock.now() : null);
                    queued.reconsider();
                    if (committed) {
                        later.forEach(delayed::add);
                    }
                });
    }

    private void enqueue(List<EventEnvelope> events) {
        queue.submit(events, CommitOutcome.open(clock.now()), this::giveUp, () -> {});
    }

    /** A session or connection that the thread holds, as with open-in-view, stays in the tenant in which it was opened. */
    private boolean mustQueue(EventEnvelope event, Route route) {
        return route.delays()
                || (tenants.isDeclared()
                        && !TransactionSynchronizationManager.getResourceMap().isEmpty()
                        && !Objects.equals(event.tenant(), tenants.current()));
    }

    private boolean runsOn(PublishingThread caller) {
        return settings.onCallersThread() && admission.hasOpened() && !caller.isInLane();
    }

    private List<EventEnvelope> dueNow(List<Outgoing> events, Consumer<EventEnvelope> ifDelayed) {
        List<EventEnvelope> now = new ArrayList<>(events.size());
        for (Outgoing event : events) {
            Instant deliverAt = event.envelope().deliverAt();
            if (deliverAt != null && deliverAt.isAfter(delayed.now())) {
                ifDelayed.accept(event.envelope());
            } else {
                now.add(event.envelope());
            }
        }
        return now;
    }

    private Route routeOf(EventEnvelope event) {
        return routes.get().route(event.destination(), event.eventType());
    }

    private DecodedEvent read(EventEnvelope event) {
        return reader.read(event, routeOf(event).presentType(), event.timestamp(), clock.now());
    }

    private void giveUp(Recipient recipient, DecodedEvent event, int attempts, Throwable failure) {
        String listenerId = recipient.listener().id();
        if (settings.deadLetters()) {
            deadLetters.keep(
                    listenerId, event.envelope(), attempts, failure, () -> replay(listenerId, event.envelope()));
        } else if (!callers.get().throwToPublisher(failure)) {
            log.error(
                    "Listener " + listenerId + " gave up on " + event.envelope() + ", and dead letters are off",
                    Redaction.of(failure));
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

    /** It throws at once if the listener is gone, so that its dead letter is kept. */
    private void replay(String listenerId, EventEnvelope event) {
        admission.refuseIfStopped();
        Route route = routeOf(event);
        Recipient recipient = route.recipient(listenerId)
                .orElseThrow(() -> new EventPublishException("No listener '" + listenerId + "' listens to " + event));
        PublishingThread caller = callers.get();
        if (runsOn(caller)
                && !TransactionSynchronizationManager.isActualTransactionActive()
                && !mustQueue(event, route)) {
            caller.run(() -> direct.deliver(recipient, read(event), true));
        } else {
            queue.submitFor(recipient, read(event), true, null, this::giveUp);
        }
    }
}
