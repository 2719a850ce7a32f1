package dev.eda.consume;

import static java.util.Objects.requireNonNull;

import dev.eda.deliver.Dispatcher;
import dev.eda.deliver.Outcome;
import dev.eda.deliver.PendingEvent;
import dev.eda.listener.Recipient;
import dev.eda.store.Chain;
import dev.eda.store.ParkedEvent;
import dev.eda.store.ParkedEvent.Status;
import dev.eda.workers.Stopwatch;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A fetched event that is parked when it fails or has to wait, so that it holds neither its window nor memory, and
 * survives a restart. Even a running attempt can be given a row, and then goes on under that row's lease.
 */
final class ParkingTask extends FetchedTask implements ParkingWriter.Entry {

    private enum Phase {
        WAITING,
        ATTEMPTING,
        /** It is being parked, and won't run. */
        LEAVING,
        /** It is being parked while its attempt goes on. */
        ATTEMPTING_WITH_ROW,
        SETTLED
    }

    private final GroupParking parking;
    private final @Nullable Chain chain;

    // The task's own lock guards these.
    private Phase phase = Phase.WAITING;
    private @Nullable Stopwatch attemptAge;
    private boolean needsLease;
    private boolean waitsForTime;

    private volatile boolean mustPark;
    private volatile boolean written;
    private volatile RowLeases.@Nullable Lease lease;

    ParkingTask(
            Dispatcher dispatcher, GroupParking parking, FetchedEvent fetched, Recipient recipient, Window.Slot slot) {
        super(dispatcher, fetched, recipient, slot);
        this.parking = parking;
        this.chain = recipient.chainOf(fetched.received.message());
    }

    @Override
    protected List<PendingEvent> begin(int max) {
        if (!enterWindow()) {
            return List.of();
        }
        if (needsRow()) {
            park(true);
        }
        return beginAttempt();
    }

    /** If it were parked now and one of the others failed, its row would come before that one's. */
    @Override
    protected @Nullable List<PendingEvent> beginBehindOthers(int max) {
        if (needsRow()) {
            return null;
        }
        return enterWindow() ? beginAttempt() : List.of();
    }

    private boolean needsRow() {
        return mustPark
                || !recipient().local()
                || parking.crashes().isCareful()
                || parking.writer().isWriting(chain)
                || parking.chains().holds(chain);
    }

    private List<PendingEvent> beginAttempt() {
        synchronized (this) {
            if (phase == Phase.WAITING && !fetched.window.isAbandoned()) {
                phase = Phase.ATTEMPTING;
                attemptAge = parking.context().workers().stopwatch();
                waitsForTime = false;
                return List.of(this);
            }
        }
        finish();
        return List.of();
    }

    /**
     * Parks the event for a consumer that can't wait for it. If this returns false, the later events of its lane must
     * stay where they are, or their rows would come before its own.
     */
    boolean evict() {
        List<ParkingTask> ahead = earlierOnes()
                .map(ParkingTask.class::cast)
                .filter(ParkingTask::isYetToRun)
                .toList();
        // ListenerOrder can only make a row wait for another row.
        ahead.forEach(task -> task.mustPark = true);
        return ahead.isEmpty() && park(true);
    }

    private synchronized boolean isYetToRun() {
        return phase == Phase.WAITING || phase == Phase.ATTEMPTING;
    }

    private synchronized boolean park(boolean laterListenersWait) {
        if (!isYetToRun() || !fetched.window.leave(slot, this::enqueue)) {
            return phase == Phase.LEAVING || phase == Phase.ATTEMPTING_WITH_ROW;
        }
        if (laterListenersWait) {
            laterOnes().forEach(task -> ((ParkingTask) task).mustPark = true);
        }
        return true;
    }

    private void enqueue() {
        needsLease = phase == Phase.ATTEMPTING;
        phase = needsLease ? Phase.ATTEMPTING_WITH_ROW : Phase.LEAVING;
        parking.writer().add(this);
    }

    /** Whether it is known that it will be parked. */
    boolean mustPark() {
        return mustPark;
    }

    /** Whether its attempt has been running for this long, or it has been waiting for a time for as long. */
    synchronized boolean isStuckFor(Duration limit) {
        return (phase == Phase.ATTEMPTING || waitsForTime)
                && requireNonNull(attemptAge).hasReached(limit);
    }

    synchronized boolean isAttempting() {
        return phase == Phase.ATTEMPTING;
    }

    @Override
    public void handled() {
        if (!settle()) {
            super.handled();
            return;
        }
        withRow(parking::discard);
    }

    @Override
    public void failed(Status next, Throwable cause) {
        if (!settle()) {
            parking.addFailed(row(next), event().envelope(), cause);
            super.handled();
            return;
        }
        withRow(id -> {
            if (parking.updateFailed(id, listener().id(), event().envelope(), next, cause)) {
                parking.order().wakeLaterListeners(recipient().listener().id(), fetched.received.message());
            }
        });
    }

    @Override
    protected void giveUp(Status dead, Throwable cause) {
        throw new IllegalStateException("A failure is parked, and never waits in its lane");
    }

    @Override
    public void deferred(Outcome.Deferred deferral) {
        if (deferral.reason() != Outcome.Reason.BLOCKED) {
            super.deferred(deferral);
            synchronized (this) {
                waitsForTime = deferral.reason() == Outcome.Reason.EVENT;
            }
            return;
        }
        synchronized (this) {
            if (phase == Phase.ATTEMPTING) {
                phase = Phase.WAITING;
                park(false);
            }
        }
        finish();
    }

    @Override
    protected void end(@Nullable Throwable engineFailure) {
        boolean leavesItToItsRow;
        synchronized (this) {
            leavesItToItsRow = phase == Phase.ATTEMPTING_WITH_ROW;
            phase = leavesItToItsRow ? Phase.SETTLED : phase == Phase.ATTEMPTING ? Phase.WAITING : phase;
        }
        try {
            if (leavesItToItsRow) {
                withRow(id -> parking.store().setDue(id, Instant.EPOCH));
                parking.dueTimes().lookNow();
            }
        } catch (RuntimeException e) {
            fetched.window.fail(e);
        }
        super.end(engineFailure);
    }

    /** Keeps the task from being parked from now on, and returns whether it has been. */
    private synchronized boolean settle() {
        boolean hasRow = phase == Phase.ATTEMPTING_WITH_ROW;
        phase = Phase.SETTLED;
        return hasRow;
    }

    /** Ends the task by changing its row. If the writer stored none, the event is delivered again. */
    private void withRow(LongConsumer change) {
        finish();
        while (!written && !fetched.window.isAbandoned()) {
            parking.context().workers().pause(Duration.ofMillis(1));
        }
        RowLeases.Lease held;
        synchronized (this) {
            needsLease = false;
            held = lease;
        }
        if (held != null) {
            try (held) {
                held.stopRenewing();
                change.accept(held.ids().get(0));
            }
        }
    }

    @Override
    public Window window() {
        return fetched.window;
    }

    @Override
    public @Nullable Chain chain() {
        return chain;
    }

    @Override
    public synchronized boolean isRunning() {
        return needsLease;
    }

    @Override
    public ParkedEvent row(Status status) {
        return new ParkedEvent(0, recipient().listener().id(), chain, fetched.received, status);
    }

    @Override
    public void stored(OptionalLong id) {
        synchronized (this) {
            if (needsLease && id.isPresent()) {
                lease = parking.leases().take(id.getAsLong());
            }
        }
        written = true;
        fetched.window.finish(slot);
        // Without a row of its own, nothing but the window keeps the next owner from running the event beside this one.
        if (id.isPresent()) {
            leaveWindow();
        }
    }
}
