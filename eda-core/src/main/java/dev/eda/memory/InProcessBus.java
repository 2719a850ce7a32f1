package dev.eda.memory;

import static java.util.Objects.requireNonNullElse;

import dev.eda.DeadLetterEntry;
import dev.eda.EventEnvelope;
import dev.eda.EventPublishException;
import dev.eda.consume.Lanes;
import dev.eda.consume.Work;
import dev.eda.deliver.ConsumerContext;
import dev.eda.deliver.DecodedEvent;
import dev.eda.deliver.MemoryDeadLetters;
import dev.eda.listener.Recipient;
import dev.eda.listener.Routes;
import dev.eda.spi.EngineClock;
import dev.eda.spi.Failure;
import dev.eda.spi.Loop;
import dev.eda.spi.Outgoing;
import dev.eda.spi.PublishTarget;
import dev.eda.spi.TransactionInfo;
import dev.eda.spi.Workload;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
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

    /**
     * How the bus runs.
     *
     * @param onCallersThread true for {@code memory}
     * @param capacity how many events may be queued, and how many delayed
     */
    public record Settings(
            boolean onCallersThread, Executor executor, int concurrency, int capacity, boolean deadLetters) {}

    private final Settings settings;
    private final MemoryDeadLetters deadLetters;
    private final EngineClock clock;
    private final LocalListeners listeners;
    private final Consumer<EventEnvelope> deliverAtOnce;
    private final Lanes lanes;
    private final DelayedEvents delayed;
    private final ThreadLocal<PublishingThread> callers = ThreadLocal.withInitial(PublishingThread::new);
    private final Admission admission;
    private final Loop executorWatch;

    public InProcessBus(Settings settings, Supplier<Routes> routes, ConsumerContext context) {
        this.settings = settings;
        this.deadLetters = context.memoryDeadLetters();
        this.clock = context.clock();
        int defaultRetries = settings.onCallersThread() ? 0 : ConsumerContext.RETRIES_IN_LANE;
        this.listeners = new LocalListeners(routes, context, defaultRetries, this::giveUp);
        this.deliverAtOnce = listeners::deliverAtOnce;
        this.lanes = new Lanes(
                context.workers(),
                settings.executor(),
                settings.concurrency(),
                run -> callers.get().inLane(() -> listeners.run(run)));
        this.delayed = new DelayedEvents(
                context.workers(),
                due -> lanes.submit(List.of(new Queued(listeners, due, CommitOutcome.open(clock.now())))));
        // The application's executor may drop a worker, and no later event need come to show that.
        this.executorWatch = context.workers().loop("eda-executor-watch", () -> {
            lanes.ensureWorker();
            return Duration.ofSeconds(1);
        });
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
        if (!settings.onCallersThread()) {
            executorWatch.start();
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
                lanes.awaitFewerThan(1, timeout);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return lanes.pending();
    }

    public void close() {
        executorWatch.requestStop();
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
    public void accept(EventEnvelope event, byte @Nullable [] body) {
        PublishingThread caller = callers.get();
        if (runsOn(caller) && event.deliverAt() == null && !caller.isListener() && lanes.pending() == 0) {
            // The common case: nothing to wait for, and nothing to gather.
            caller.runFirst(deliverAtOnce, event);
        } else {
            PublishTarget.super.accept(event, body);
        }
    }

    @Override
    public void accept(List<Outgoing> events) {
        PublishingThread caller = callers.get();
        if (!runsOn(caller)) {
            lanes.submit(queue(events, CommitOutcome.open(clock.now()), delayed::add));
            return;
        }
        List<EventEnvelope> now = dueNow(events, delayed::add);
        KeyBarrier barrier = KeyBarrier.reserve(lanes, now);
        caller.run(() -> {
            if (caller.isDiverted() || !barrier.await()) {
                caller.divert();
                CommitOutcome outcome = CommitOutcome.open(clock.now());
                lanes.submit(now.stream()
                        .map(event -> new Queued(listeners, event, outcome))
                        .toList());
                return;
            }
            listeners.deliver(now);
        });
    }

    @Override
    public void acceptDurably(Outgoing outgoing) {
        EventEnvelope event = outgoing.envelope();
        CompletableFuture<Boolean> outcome = new CompletableFuture<>();
        Runnable deliver = () -> listeners.deliverReporting(event, outcome);
        PublishingThread caller = callers.get();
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

    @Override
    public void acceptAfter(TransactionInfo ended, List<Outgoing> events) {
        stage(events).complete(true);
    }

    /** The events take their place in line now: after the commit, the next holder of a lock could overtake them. */
    @Override
    public Staged stage(List<Outgoing> events) {
        CommitOutcome outcome = new CommitOutcome();
        List<EventEnvelope> later = new ArrayList<>();
        List<Queued> queued = queue(events, outcome, later::add);
        lanes.submit(queued);
        return committed ->
                // If this thread is delivering an event, that one's other listeners must see it before these.
                callers.get().afterCurrentEvent(() -> {
                    outcome.decide(committed ? clock.now() : null);
                    lanes.reconsider(queued);
                    if (committed) {
                        later.forEach(delayed::add);
                    }
                });
    }

    private boolean runsOn(PublishingThread caller) {
        return settings.onCallersThread() && admission.hasOpened() && !caller.isInLane();
    }

    private List<Queued> queue(List<Outgoing> events, CommitOutcome outcome, Consumer<EventEnvelope> ifDelayed) {
        List<Queued> queued = new ArrayList<>(events.size());
        for (EventEnvelope event : dueNow(events, ifDelayed)) {
            queued.add(new Queued(listeners, event, outcome));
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

    private void giveUp(Recipient recipient, DecodedEvent event, int attempts, Throwable failure) {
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
        Runnable replay = listeners.replayOf(listenerId, event);
        PublishingThread caller = callers.get();
        if (runsOn(caller) && !TransactionSynchronizationManager.isActualTransactionActive()) {
            caller.run(replay);
        } else {
            lanes.submit(List.of(new Work.Action(Work.laneOf(event), replay)));
        }
    }
}
