package dev.eda.memory;

import static java.util.Objects.requireNonNull;

import dev.eda.deliver.Attempt;
import dev.eda.deliver.ConsumerContext;
import dev.eda.deliver.DecodedEvent;
import dev.eda.deliver.Delivery;
import dev.eda.deliver.Outcome;
import dev.eda.deliver.RetrySchedule;
import dev.eda.listener.Recipient;
import dev.eda.store.ParkedEvent;
import dev.eda.store.ParkedEvent.Status;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;

/** Runs listeners on the publisher's thread, one after another, with their retries. */
record DirectDelivery(
        Delivery delivery,
        RetrySchedule schedule,
        ConsumerContext context,
        EventQueue queue,
        Supplier<PublishingThread> threads,
        GiveUp giveUp) {

    /** An event and its listeners. */
    record Routed(DecodedEvent event, List<Recipient> recipients) {}

    private record Batch(Recipient recipient, List<DecodedEvent> events) {}

    DirectDelivery reportingTo(GiveUp.Awaited report) {
        return new DirectDelivery(delivery, schedule, context, queue, threads, report);
    }

    private boolean mayQueue() {
        return !(giveUp instanceof GiveUp.Awaited);
    }

    void deliver(DecodedEvent event, List<Recipient> recipients) {
        for (int i = 0; i < recipients.size(); i++) {
            deliver(recipients.get(i), event, false);
        }
    }

    /** It gathers the events for listeners that take batches. */
    void deliver(List<Routed> events) {
        Map<String, Batch> bySubscriber = new LinkedHashMap<>();
        for (Routed routed : events) {
            for (Recipient recipient : routed.recipients()) {
                Batch open = bySubscriber.get(recipient.subscriberId());
                // A bean's batch goes out before any other method of it is called, which keeps the bean's order.
                if (open != null && (!open.recipient().equals(recipient) || !takes(open, routed.event()))) {
                    deliver(requireNonNull(bySubscriber.remove(recipient.subscriberId())));
                }
                if (recipient.listener().options().batch()) {
                    bySubscriber
                            .computeIfAbsent(
                                    recipient.subscriberId(), unused -> new Batch(recipient, new ArrayList<>()))
                            .events()
                            .add(routed.event());
                } else {
                    deliver(recipient, routed.event(), false);
                }
            }
        }
        bySubscriber.values().forEach(this::deliver);
    }

    private boolean takes(Batch batch, DecodedEvent event) {
        return batch.events().size() < delivery.maxEventsOf(batch.recipient().listener())
                && Objects.equals(
                        batch.events().get(0).envelope().tenant(),
                        event.envelope().tenant());
    }

    /** A failed batch doesn't say which event was at fault, so each then gets its own attempts. */
    private void deliver(Batch batch) {
        Recipient recipient = batch.recipient();
        List<DecodedEvent> wanted = wantedOf(batch);
        Outcome outcome = wanted.size() < 2 || isDiverted()
                ? Outcome.SKIPPED
                : delivery.attemptBatch(recipient.listener(), wanted);
        if (mayQueue()
                && outcome instanceof Outcome.Failed failed
                && RetrySchedule.retryAfter(failed.cause()) != null) {
            wanted.forEach(event -> putOff(recipient, event, failed.cause()));
        } else if (!(outcome instanceof Outcome.Handled)) {
            batch.events().forEach(event -> deliver(recipient, event, false));
        }
    }

    private void putOff(Recipient recipient, DecodedEvent event, Throwable request) {
        Status next = schedule.after(
                recipient.listener(),
                event.envelope(),
                Status.untried(null),
                request,
                context.clock().now());
        if (next.dueAt() == null) {
            giveUp.accept(recipient, event, 1, request);
        } else {
            divert(recipient, event, false, next);
        }
    }

    /** The listener has put the event off, and the publisher mustn't wait for that. */
    private void divert(Recipient recipient, DecodedEvent event, boolean replay, Status next) {
        threads.get().divert();
        queue.submitFor(recipient, event, replay, next, giveUp);
    }

    /** None if any can't be read or filtered. That one then fails by itself, where the failure is dealt with. */
    private List<DecodedEvent> wantedOf(Batch batch) {
        try {
            return batch.events().stream()
                    .filter(event ->
                            delivery.accepts(batch.recipient(), event.readable().envelope()))
                    .toList();
        } catch (RuntimeException e) {
            return List.of();
        }
    }

    void deliver(Recipient recipient, DecodedEvent event, boolean replay) {
        if (isDiverted()) {
            queue.submitFor(recipient, event, replay, null, giveUp);
            return;
        }
        Attempt attempt = replay ? Attempt.FIRST_OF_REPLAY : Attempt.FIRST;
        while (delivery.attempt(recipient, event, attempt) instanceof Outcome.Failed failed) {
            Throwable failure = failed.cause();
            if (failure instanceof InterruptedException) {
                Thread.currentThread().interrupt();
            }
            Status before = new Status(ParkedEvent.State.WAITING, null, attempt.number() - 1, replay, null);
            Instant now = context.clock().now();
            Status next = schedule.after(recipient.listener(), event.envelope(), before, failure, now);
            boolean isPutOff = next.attempts() == before.attempts();
            if (isPutOff && mayQueue()) {
                divert(recipient, event, replay, next);
                return;
            }
            if (isPutOff || next.dueAt() == null || !sleep(Duration.between(now, next.dueAt()))) {
                giveUp.accept(recipient, event, attempt.number(), failure);
                return;
            }
            attempt = attempt.next();
        }
    }

    /** Whether an earlier event of this publisher has gone to the queue, so that this one has to follow it there. */
    private boolean isDiverted() {
        return queue.pending() > 0 && mayQueue() && threads.get().isDiverted();
    }

    /** The publisher's interrupt must end the wait, and stay set. */
    private boolean sleep(Duration wait) {
        try {
            context.clock().sleep(wait);
            return true;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }
}
