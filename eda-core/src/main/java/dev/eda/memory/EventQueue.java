package dev.eda.memory;

import static java.util.Objects.requireNonNull;

import dev.eda.EventEnvelope;
import dev.eda.deliver.ConsumerContext;
import dev.eda.deliver.DecodedEvent;
import dev.eda.deliver.Dispatcher;
import dev.eda.deliver.InLaneTask;
import dev.eda.deliver.PendingEvent;
import dev.eda.deliver.RetrySchedule;
import dev.eda.listener.Recipient;
import dev.eda.listener.Route;
import dev.eda.listener.Routes;
import dev.eda.schedule.Scheduler;
import dev.eda.schedule.Slots;
import dev.eda.schedule.Task;
import dev.eda.spi.KeyLane;
import dev.eda.store.ParkedEvent.Status;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.util.function.SingletonSupplier;

/** The events of an in-process bus that wait in their lanes, to run on another thread than their publisher's. */
final class EventQueue {

    private static final Log log = LogFactory.getLog(EventQueue.class);

    private static final Slots OF_BARRIERS = new Slots("", Integer.MAX_VALUE, false, 1, Duration.ZERO, false);

    /** Events that enter the queue together. */
    final class Submission {

        private final List<EventEnvelope> events;
        private final CommitOutcome outcome;
        private final GiveUp giveUp;
        private final Runnable onEnd;
        private final AtomicInteger unfinished = new AtomicInteger();
        private volatile List<Task> tasks = List.of();

        private Submission(List<EventEnvelope> events, CommitOutcome outcome, GiveUp giveUp, Runnable onEnd) {
            this.events = events;
            this.outcome = outcome;
            this.giveUp = giveUp;
            this.onEnd = onEnd;
        }

        /** To be called once the transaction's outcome is decided. */
        void reconsider() {
            scheduler.reconsider(tasks);
        }
    }

    private final Scheduler scheduler;
    private final Dispatcher dispatcher;
    private final Supplier<Routes> routes;
    private final ConsumerContext context;
    private final Supplier<PublishingThread> threads;

    /** Before the start, listeners may not be registered yet, so events can't be given their tasks. */
    private final List<Submission> early = new ArrayList<>();

    private volatile int earlyEvents;
    private volatile boolean open;

    EventQueue(
            Scheduler scheduler,
            Dispatcher dispatcher,
            Supplier<Routes> routes,
            ConsumerContext context,
            Supplier<PublishingThread> threads) {
        this.scheduler = scheduler;
        this.dispatcher = dispatcher;
        this.routes = routes;
        this.context = context;
        this.threads = threads;
    }

    synchronized void open() {
        early.forEach(this::schedule);
        early.clear();
        earlyEvents = 0;
        open = true;
    }

    /** How many events are queued or running. */
    int pending() {
        return scheduler.pending() + earlyEvents;
    }

    /** The last action runs once every listener is done with the events. */
    @SuppressWarnings("NonAtomicVolatileUpdate") // Written under the lock, and volatile only for readers.
    Submission submit(List<EventEnvelope> events, CommitOutcome outcome, GiveUp giveUp, Runnable onEnd) {
        Submission submission = new Submission(events, outcome, giveUp, onEnd);
        if (!open) {
            synchronized (this) {
                if (!open) {
                    early.add(submission);
                    earlyEvents += events.size();
                    return submission;
                }
            }
        }
        schedule(submission);
        return submission;
    }

    private void schedule(Submission submission) {
        Routes current = routes.get();
        List<Task> tasks = new ArrayList<>(submission.events.size());
        for (EventEnvelope envelope : submission.events) {
            Route route = current.route(envelope.destination(), envelope.eventType());
            Supplier<DecodedEvent> event = SingletonSupplier.of(() -> context.reader()
                    .read(
                            envelope,
                            route.presentType(),
                            requireNonNull(submission.outcome.committedAt()),
                            context.clock().now()))::obtain;
            Object lane = KeyLane.of(envelope);
            List<Queued> ofEvent = new ArrayList<>(route.recipients().size());
            for (Recipient recipient : route.recipients()) {
                ofEvent.add(new Queued(submission, lane, recipient, envelope.tenant(), event, current, false));
            }
            Task.link(ofEvent);
            tasks.addAll(ofEvent);
        }
        submission.unfinished.set(tasks.size());
        submission.tasks = tasks;
        if (tasks.isEmpty()) {
            submission.onEnd.run();
        } else {
            scheduler.submit(tasks);
        }
    }

    /** Queues an event for one listener. A status says when its next attempt is, after one on another thread. */
    void submitFor(Recipient recipient, DecodedEvent event, boolean replay, @Nullable Status status, GiveUp giveUp) {
        Submission submission = new Submission(List.of(), CommitOutcome.open(event.arrivedAt()), giveUp, () -> {});
        Queued task = new Queued(
                submission,
                KeyLane.of(event.envelope()),
                recipient,
                event.envelope().tenant(),
                () -> event,
                routes.get(),
                replay);
        if (status != null) {
            task.continueFrom(status);
        }
        scheduler.submit(List.of(task));
    }

    /**
     * Takes a publisher's place behind the events of the same keys that were committed earlier and are still here.
     * Returns what waits for them, and says whether they have finished in time.
     */
    BooleanSupplier reservePlace(List<EventEnvelope> events) {
        if (pending() == 0) {
            return () -> true;
        }
        List<Object> busy = events.stream()
                .flatMap(event -> routes.get().route(event.destination(), event.eventType()).recipients().stream()
                        .map(recipient -> InLaneTask.laneOf(dispatcher, recipient, KeyLane.of(event))))
                .distinct()
                .filter(scheduler::isInUse)
                .toList();
        Instant deadline = context.clock().now().plus(Admission.DEADLOCK_TIMEOUT);
        if (busy.stream().anyMatch(lane -> scheduler.sleepsBeyond(lane, deadline))) {
            return () -> false;
        }
        CountDownLatch passed = new CountDownLatch(busy.size());
        scheduler.submit(busy.stream()
                .map(lane -> new Task(lane, OF_BARRIERS, 0) {
                    @Override
                    protected void run(List<Task> batch) {
                        passed.countDown();
                        finish();
                    }
                })
                .toList());
        return () -> await(passed, events.get(0));
    }

    private static boolean await(CountDownLatch passed, EventEnvelope event) {
        try {
            if (passed.getCount() == 0 || passed.await(Admission.DEADLOCK_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)) {
                return true;
            }
            log.warn("An earlier event of the same key is still being handled, so " + event + " will follow it in the"
                    + " background. Its listener may be waiting for this thread; eda.provider=executor avoids that.");
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return false;
    }

    /** An event for one listener, which runs once its transaction has committed. */
    private final class Queued extends InLaneTask {

        private final Submission submission;
        private final Supplier<DecodedEvent> event;
        private final Routes routedBy;

        Queued(
                Submission submission,
                Object lane,
                Recipient recipient,
                @Nullable String tenant,
                Supplier<DecodedEvent> event,
                Routes routedBy,
                boolean replay) {
            super(dispatcher, lane, recipient, tenant, 0, replay);
            this.submission = submission;
            this.event = event;
            this.routedBy = routedBy;
        }

        @Override
        protected @Nullable Instant waitingSince() {
            return isReady() ? submission.outcome.committedAt() : null;
        }

        @Override
        protected boolean isReady() {
            return submission.outcome.isDecided();
        }

        @Override
        public DecodedEvent event() {
            return event.get();
        }

        /** It is only read when its lane wakes, which may be long after it came. */
        @Override
        public Instant seenAt() {
            return event().arrivedAt();
        }

        @Override
        protected List<PendingEvent> begin(int max) {
            threads.get().enterLane();
            Routes current = routes.get();
            boolean isUnsubscribed =
                    !current.equals(routedBy) && current.named(listener().id()).isEmpty();
            if (submission.outcome.committedAt() == null || isUnsubscribed) {
                handled();
                return List.of();
            }
            return List.of(this);
        }

        @Override
        public void handled() {
            finish();
            if (submission.unfinished.decrementAndGet() == 0) {
                submission.onEnd.run();
            }
        }

        @Override
        public void failed(Status next, Throwable cause) {
            boolean isLast = submission.giveUp instanceof GiveUp.Awaited && RetrySchedule.retryAfter(cause) != null;
            super.failed(isLast ? next.dueAt(null) : next, cause);
        }

        @Override
        protected void giveUp(Status dead, Throwable cause) {
            submission.giveUp.accept(recipient(), event(), dead.attempts(), cause);
            handled();
        }

        @Override
        protected void end(@Nullable Throwable engineFailure) {
            threads.get().leaveLane();
            super.end(engineFailure);
        }
    }
}
