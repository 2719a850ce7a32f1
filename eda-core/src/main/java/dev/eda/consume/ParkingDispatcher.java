package dev.eda.consume;

import static java.util.Objects.requireNonNull;

import dev.eda.deliver.Attempt;
import dev.eda.deliver.ConsumerContext;
import dev.eda.deliver.DeadLetterReporter;
import dev.eda.deliver.DecodedEvent;
import dev.eda.deliver.Delivery;
import dev.eda.deliver.DeliveryPolicy;
import dev.eda.deliver.Outcome;
import dev.eda.deliver.ParkedChains;
import dev.eda.deliver.RetrySchedule;
import dev.eda.listener.Recipient;
import dev.eda.spi.Chain;
import dev.eda.spi.EngineClock;
import dev.eda.spi.Failure;
import dev.eda.spi.ParkedEvent;
import dev.eda.spi.ParkedEvent.State;
import dev.eda.spi.ParkedEvent.Status;
import dev.eda.spi.Parking;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** With a database: whatever can't be handled now is parked, so that it holds no thread and survives a restart. */
final class ParkingDispatcher implements Dispatcher {

    private static final Log log = LogFactory.getLog(ParkingDispatcher.class);

    private final Set<String> absent = ConcurrentHashMap.newKeySet();
    private final Parking parking;
    private final ParkedChains held;
    private final DeliveryPolicy policy;
    private final DueTimes dueTimes;
    private final Delivery delivery;
    private final RetrySchedule schedule;
    private final DeadLetterReporter reporter;
    private final EngineClock clock;

    ParkingDispatcher(
            Parking parking,
            ParkedChains held,
            DeliveryPolicy policy,
            RetrySchedule schedule,
            DueTimes dueTimes,
            Delivery delivery,
            ConsumerContext context) {
        this.parking = parking;
        this.held = held;
        this.policy = policy;
        this.dueTimes = dueTimes;
        this.delivery = delivery;
        this.schedule = schedule;
        this.reporter = context.reporter();
        this.clock = context.clock();
    }

    @Override
    public boolean mayRun(Recipient recipient, DecodedEvent event) {
        return policy.blockedUntil(recipient.listener().id()).isEmpty() && !isHeld(recipient, event);
    }

    @Override
    public void deliver(Recipient recipient, DecodedEvent event) {
        if (isHeld(recipient, event)) {
            park(recipient, event, Status.untried(null));
            return;
        }
        Outcome outcome =
                recipient.local() ? attempt(recipient, event, Attempt.FIRST) : deferToAnotherInstance(recipient);
        if (outcome instanceof Outcome.Deferred deferred) {
            park(recipient, event, Status.untried(deferred.until()));
            expect(deferred);
        } else if (outcome instanceof Outcome.Failed failed) {
            Status status = after(recipient, event, Attempt.FIRST, failed.cause());
            park(recipient, event, status).ifPresent(id -> announce(id, recipient, event, status, failed.cause()));
        }
    }

    private Outcome deferToAnotherInstance(Recipient recipient) {
        if (absent.add(recipient.listener().id())) {
            log.warn("This instance has no listener '" + recipient.listener().id()
                    + "', so its events are parked until one that has it takes them over");
        }
        return Outcome.BLOCKED;
    }

    @Override
    public boolean tryBatch(Recipient recipient, List<DecodedEvent> events) {
        // Each event of a failed batch gets an attempt of its own, and the policies hear of those.
        Outcome outcome = policy.deliver(
                recipient.listener(),
                Attempt.FIRST,
                () -> delivery.attempt(recipient.listener(), events) instanceof Outcome.Handled
                        ? Outcome.HANDLED
                        : Outcome.SKIPPED);
        return outcome instanceof Outcome.Handled;
    }

    /** Makes the next attempt at a parked event, and returns whether its row has gone. */
    boolean deliverParked(Recipient recipient, DecodedEvent event, Parking.Front front) {
        ParkedEvent row = front.event();
        AtomicBoolean removed = new AtomicBoolean();
        Attempt attempt = new Attempt(row.status().attempts() + 1, row.status().replay(), () -> {
            parking.removeInTransaction(front);
            removed.set(true);
        });
        Outcome outcome = attempt(recipient, event, attempt);
        if (outcome instanceof Outcome.Deferred deferred) {
            if (!deferred.equals(Outcome.BLOCKED)) {
                parking.setDue(row.id(), deferred.until());
            }
            expect(deferred);
            return false;
        }
        if (outcome instanceof Outcome.Failed failed) {
            Status status = after(recipient, event, attempt, failed.cause());
            if (parking.update(row.id(), status)) {
                announce(row.id(), recipient, event, status, failed.cause());
            }
            return false;
        }
        if (!removed.get()) {
            parking.remove(front);
        }
        return true;
    }

    private Outcome attempt(Recipient recipient, DecodedEvent event, Attempt attempt) {
        Outcome outcome =
                policy.deliver(recipient.listener(), attempt, () -> delivery.attempt(recipient, event, attempt));
        // A listener's interrupt flag would fail the pool's wait for a connection.
        Thread.interrupted();
        return outcome;
    }

    /** A policy that blocks a listener says by itself when that ends. */
    private void expect(Outcome.Deferred deferred) {
        if (!deferred.equals(Outcome.BLOCKED)) {
            dueTimes.expect(deferred.until());
        }
    }

    private Status after(Recipient recipient, DecodedEvent event, Attempt attempt, Throwable thrown) {
        Instant now = clock.now();
        Failure failure = Failure.of(thrown, now);
        Duration wait = schedule.after(recipient.listener(), event.envelope(), attempt, thrown);
        if (wait == null) {
            return new Status(State.DEAD, null, attempt.number(), attempt.replay(), failure);
        }

        return new Status(State.WAITING, now.plus(wait), attempt.number(), attempt.replay(), failure);
    }

    private void announce(long id, Recipient recipient, DecodedEvent event, Status status, Throwable thrown) {
        Instant dueAt = status.dueAt();
        if (dueAt != null) {
            dueTimes.expect(dueAt);
        } else {
            reporter.report(id, recipient.listener().id(), event.envelope(), status, thrown);
        }
    }

    private OptionalLong park(Recipient recipient, DecodedEvent event, Status status) {
        return held.park(new ParkedEvent(
                0, recipient.listener().id(), chainOf(recipient, event), requireNonNull(event.source()), status));
    }

    private boolean isHeld(Recipient recipient, DecodedEvent event) {
        return held.holds(chainOf(recipient, event));
    }

    private static @Nullable Chain chainOf(Recipient recipient, DecodedEvent event) {
        return recipient.chainOf(requireNonNull(event.source()).message());
    }
}
