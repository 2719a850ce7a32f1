package dev.eda.consume;

import static java.util.Objects.requireNonNull;

import dev.eda.deliver.Arrival;
import dev.eda.deliver.Attempt;
import dev.eda.deliver.DeadLetterReporter;
import dev.eda.deliver.Delivery;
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
    private final HeldChains held;
    private final CircuitBreakers breakers;
    private final DueTimes dueTimes;
    private final Delivery delivery;
    private final RetrySchedule schedule;
    private final DeadLetterReporter reporter;
    private final EngineClock clock;

    ParkingDispatcher(
            Parking parking,
            HeldChains held,
            CircuitBreakers breakers,
            DueTimes dueTimes,
            Delivery delivery,
            ConsumerContext context) {
        this.parking = parking;
        this.held = held;
        this.breakers = breakers;
        this.dueTimes = dueTimes;
        this.delivery = delivery;
        this.schedule = new RetrySchedule(context.retries(), ConsumerContext.RETRIES_PARKED);
        this.reporter = context.reporter();
        this.clock = context.clock();
    }

    @Override
    public boolean mayRun(Recipient recipient, Arrival event) {
        return isAvailable(recipient) && !isHeld(recipient, event);
    }

    @Override
    public void deliver(Recipient recipient, Arrival event) {
        if (isHeld(recipient, event)) {
            park(recipient, event, Status.untried(null));
        } else if (!isAvailable(recipient)) {
            if (!recipient.local() && absent.add(recipient.listener().id())) {
                log.warn(
                        "This instance has no listener '" + recipient.listener().id()
                                + "', so its events are parked until one that has it takes them over");
            }
            // Due at once, for whoever has the listener or resumes it.
            park(recipient, event, Status.untried(Instant.EPOCH));
        } else {
            Throwable failure = attempt(recipient, event, Attempt.FIRST);
            if (failure != null) {
                Status status = after(recipient, event, Attempt.FIRST, failure);
                park(recipient, event, status).ifPresent(id -> announce(id, recipient, event, status, failure));
            }
        }
    }

    @Override
    public void handledBatch(Recipient recipient) {
        breakers.succeeded(recipient.listener().id());
    }

    /** Makes the next attempt at a parked event, and returns whether its row has gone. */
    boolean deliverParked(Recipient recipient, Arrival event, Parking.Front front) {
        ParkedEvent row = front.event();
        AtomicBoolean removed = new AtomicBoolean();
        Attempt attempt = new Attempt(row.status().attempts() + 1, row.status().replay(), () -> {
            parking.removeInTransaction(front);
            removed.set(true);
        });
        Throwable failure = attempt(recipient, event, attempt);
        if (failure == null) {
            if (!removed.get()) {
                parking.remove(front);
            }
            return true;
        }
        Status status = after(recipient, event, attempt, failure);
        if (parking.update(row.id(), status)) {
            announce(row.id(), recipient, event, status, failure);
        }
        return false;
    }

    private @Nullable Throwable attempt(Recipient recipient, Arrival event, Attempt attempt) {
        Throwable failure = delivery.attempt(recipient, event, attempt);
        // A listener's interrupt flag would fail the pool's wait for a connection.
        Thread.interrupted();
        if (failure == null) {
            breakers.succeeded(recipient.listener().id());
        }
        return failure;
    }

    private Status after(Recipient recipient, Arrival event, Attempt attempt, Throwable thrown) {
        Instant now = clock.now();
        Failure failure = Failure.of(thrown, now);
        Duration wait = schedule.after(recipient.listener(), event.envelope(), attempt, thrown);
        if (wait == null) {
            return new Status(State.DEAD, null, attempt.number(), attempt.replay(), failure);
        }
        if (attempt.number() == 1) {
            breakers.failedFirstAttempt(recipient.listener().id());
        }
        return new Status(State.WAITING, now.plus(wait), attempt.number(), attempt.replay(), failure);
    }

    private void announce(long id, Recipient recipient, Arrival event, Status status, Throwable thrown) {
        Instant dueAt = status.dueAt();
        if (dueAt != null) {
            dueTimes.expect(dueAt);
        } else {
            reporter.report(
                    DeadLetterReporter.entry(
                            Long.toString(id),
                            recipient.listener().id(),
                            event.envelope(),
                            requireNonNull(status.failure()),
                            status.attempts()),
                    thrown);
        }
    }

    private OptionalLong park(Recipient recipient, Arrival event, Status status) {
        Chain chain = chainOf(recipient, event);
        try {
            return parking.add(
                    new ParkedEvent(0, recipient.listener().id(), chain, requireNonNull(event.source()), status));
        } finally {
            // Also after an exception, since the row may have been stored all the same.
            if (chain != null) {
                held.added(chain);
            }
        }
    }

    private boolean isAvailable(Recipient recipient) {
        return recipient.local() && !breakers.isPaused(recipient.listener().id());
    }

    private boolean isHeld(Recipient recipient, Arrival event) {
        Chain chain = chainOf(recipient, event);
        return chain != null && held.holds(chain);
    }

    private static @Nullable Chain chainOf(Recipient recipient, Arrival event) {
        return recipient.chainOf(requireNonNull(event.source()).message());
    }
}
