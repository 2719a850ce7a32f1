package dev.eda.deliver;

import static java.util.Objects.requireNonNullElse;

import dev.eda.listener.Recipient;
import dev.eda.schedule.Slots;
import dev.eda.schedule.Task;
import dev.eda.spi.FlowControl;
import dev.eda.spi.KeyLane;
import dev.eda.spi.Listener;
import dev.eda.workers.EngineClock;
import dev.eda.workers.Stopwatch;
import dev.eda.workers.Workers;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Takes what the scheduler has chosen through the policies to the listener, and tells each event its outcome. */
public final class Dispatcher {

    private static final Log log = LogFactory.getLog(Dispatcher.class);

    private static final int DEFAULT_MAX_BATCH = 500;

    private final Delivery delivery;
    private final DeliveryPolicy policy;
    private final RetrySchedule schedule;
    private final Workers workers;
    private final EngineClock clock;
    private final int concurrency;
    private final Predicate<Listener> needsShare;

    /** The test says which listeners take one of their scheduler's shares. */
    public Dispatcher(
            Delivery delivery,
            DeliveryPolicy policy,
            RetrySchedule schedule,
            ConsumerContext context,
            Predicate<Listener> needsShare) {
        this.delivery = delivery;
        this.policy = policy;
        this.schedule = schedule;
        this.workers = context.workers();
        this.clock = context.clock();
        this.concurrency = context.concurrency();
        this.needsShare = needsShare;
    }

    Slots slotsOf(Listener listener) {
        FlowControl flow = listener.options().flow();
        return new Slots(
                listener.id(),
                requireNonNullElse(flow.concurrency(), concurrency),
                needsShare.test(listener),
                maxBatchOf(listener),
                requireNonNullElse(flow.maxWait(), Duration.ZERO),
                flow.debounce() != null,
                listener.handler().tenantLimits());
    }

    /** A debounced listener's events are gathered too, in order to find the newest. */
    public static int maxBatchOf(Listener listener) {
        FlowControl flow = listener.options().flow();
        return listener.options().batch() || flow.debounce() != null || flow.sharesCommit()
                ? requireNonNullElse(flow.maxBatch(), DEFAULT_MAX_BATCH)
                : 1;
    }

    /** How many events the listener's next attempt may have. */
    int nextBatchOf(Listener listener) {
        int max = delivery.maxEventsOf(listener);
        return sharesCommit(listener) ? Math.min(max, delivery.sharedCommits().maxEvents(listener)) : max;
    }

    int minLanesOf(Listener listener) {
        return sharesCommit(listener) ? delivery.sharedCommits().minEvents(listener) : 1;
    }

    private static boolean sharesCommit(Listener listener) {
        return listener.options().flow().sharesCommit();
    }

    void run(List<Task> tasks) {
        DeliveryTask first = (DeliveryTask) tasks.get(0);
        int max = first.maxBatch();
        int begun = 0;
        Throwable failure = null;
        try {
            if (max == 1) {
                begun = 1;
                first.begin(1).forEach(this::attempt);
            } else {
                List<PendingEvent> events = new ArrayList<>();
                List<PendingEvent> wanted = new ArrayList<>();
                Object lastLane = null;
                boolean goesOn = true;
                while (goesOn && begun < tasks.size() && events.size() < max) {
                    DeliveryTask task = (DeliveryTask) tasks.get(begun++);
                    int room = max - events.size();
                    List<? extends PendingEvent> more =
                            task.lane().equals(lastLane) ? task.beginBehindOthers(room) : task.begin(room);
                    if (more == null) {
                        begun--;
                        break;
                    }
                    lastLane = more.isEmpty() ? lastLane : task.lane();
                    goesOn = gather(task, more, events, wanted);
                }
                if (!attemptTogether(first.listener(), events, wanted, events.size() == max)) {
                    tasks.subList(0, begun).forEach(task -> ((DeliveryTask) task).setAlone(true));
                }
            }
        } catch (RuntimeException | Error e) {
            failure = e;
        }
        for (int i = 0; i < begun; i++) {
            ((DeliveryTask) tasks.get(i)).end(failure);
        }
    }

    /** Adds a task's events, unless one of them can't be in this attempt. The batch then ends before that task. */
    private boolean gather(
            DeliveryTask task,
            List<? extends PendingEvent> begun,
            List<PendingEvent> events,
            List<PendingEvent> wanted) {
        try {
            if (begun.stream().allMatch(Dispatcher::isFirstAttempt)) {
                List<? extends PendingEvent> more = begun.stream()
                        .filter(event -> delivery.accepts(
                                event.recipient(), event.event().envelope()))
                        .toList();
                if (!sharesCommit(task.listener()) || canShareCommit(wanted, more)) {
                    wanted.addAll(more);
                    events.addAll(begun);
                    return true;
                }
                delivery.sharedCommits().limit(task.listener(), events.size());
                task.setAlone(events.isEmpty());
                return false;
            }
        } catch (RuntimeException | Error e) {
            log.debug("An event couldn't be added to a batch, and is attempted by itself", e);
        }
        task.setAlone(true);
        return false;
    }

    private boolean canShareCommit(List<PendingEvent> wanted, List<? extends PendingEvent> more) {
        for (int i = wanted.isEmpty() ? 1 : 0; i < more.size(); i++) {
            PendingEvent first = (wanted.isEmpty() ? more : wanted).get(0);
            if (!delivery.sharedCommits()
                    .canShare(first.event().envelope(), more.get(i).event().envelope())) {
                return false;
            }
        }
        return true;
    }

    /** Returns false if the events have to be attempted one by one. */
    private boolean attemptTogether(
            Listener listener, List<PendingEvent> events, List<PendingEvent> wanted, boolean mayHaveMore) {
        Duration debounce = listener.options().flow().debounce();
        if (wanted.isEmpty()) {
            events.forEach(PendingEvent::handled);
            return true;
        }
        if (debounce != null) {
            attemptNewest(events, wanted.get(wanted.size() - 1), debounce, mayHaveMore);
            return true;
        }
        if (events.size() == 1) {
            attempt(events.get(0));
            return true;
        }
        Stopwatch time = workers.stopwatch();
        // Each event of a failed batch gets an attempt of its own, and the policies hear of those.
        Outcome outcome =
                policy.deliver(listener, wanted.get(0).event().envelope().tenant(), Attempt.FIRST, () -> {
                    Outcome ofBatch = delivery.attemptBatch(
                            listener, wanted.stream().map(PendingEvent::event).toList());
                    // In a shared commit, even a RetryAfterException is meant for one event only.
                    return ofBatch instanceof Outcome.Failed failed
                                    && (sharesCommit(listener) || RetrySchedule.retryAfter(failed.cause()) == null)
                            ? Outcome.SKIPPED
                            : ofBatch;
                });
        Thread.interrupted();
        if (sharesCommit(listener) && outcome instanceof Outcome.Skipped) {
            delivery.sharedCommits().failed(listener, events.size(), time.elapsed());
        } else if (sharesCommit(listener) && mayHaveMore) {
            delivery.sharedCommits().succeeded(listener, events.size());
        }
        if (outcome instanceof Outcome.Handled) {
            events.forEach(PendingEvent::handled);
        } else if (!(outcome instanceof Outcome.Skipped)) {
            Set<PendingEvent> waiting = new HashSet<>(wanted);
            events.stream().filter(event -> !waiting.contains(event)).forEach(PendingEvent::handled);
            firstOfEachKey(wanted).forEach(event -> settle(event, outcome));
        }
        return !(outcome instanceof Outcome.Skipped);
    }

    private static boolean isFirstAttempt(PendingEvent event) {
        return event.status().attempts() == 0
                && !event.status().replay()
                && event.event().unreadable() == null;
    }

    /** The others stay behind these. */
    private static Stream<PendingEvent> firstOfEachKey(List<PendingEvent> events) {
        Set<Object> lanes = new HashSet<>();
        return events.stream()
                .filter(event -> lanes.add(KeyLane.of(event.event().envelope())));
    }

    private void attemptNewest(List<PendingEvent> events, PendingEvent newest, Duration debounce, boolean mayHaveMore) {
        List<PendingEvent> older = events.subList(0, events.indexOf(newest));
        older.forEach(PendingEvent::handled);
        Instant quietAt = newest.seenAt().plus(debounce);
        if (quietAt.isAfter(clock.now())) {
            newest.deferred(new Outcome.Deferred(quietAt, Outcome.Reason.EVENT));
        } else if (older.isEmpty() || !mayHaveMore) {
            attempt(newest);
        }
    }

    private void attempt(PendingEvent event) {
        Attempt attempt =
                new Attempt(event.status().attempts() + 1, event.status().replay(), event.withCommit());
        Recipient recipient = event.recipient();
        Outcome outcome = policy.deliver(
                recipient.listener(),
                event.event().envelope().tenant(),
                attempt,
                () -> delivery.attempt(recipient, event.event(), attempt));
        // A listener's interrupt flag would fail the wait for a connection, or for a broker's confirmation.
        Thread.interrupted();
        settle(event, outcome);
    }

    private void settle(PendingEvent event, Outcome outcome) {
        if (outcome instanceof Outcome.Failed failed) {
            event.failed(
                    schedule.after(
                            event.recipient().listener(),
                            event.event().envelope(),
                            event.status(),
                            failed.cause(),
                            clock.now()),
                    failed.cause());
        } else if (outcome instanceof Outcome.Deferred deferral) {
            event.deferred(deferral);
        } else {
            event.handled();
        }
    }
}
