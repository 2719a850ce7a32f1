package dev.eda.jdbc.outbox;

import dev.eda.spi.EngineClock;
import dev.eda.spi.Loop;
import dev.eda.spi.Workload;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/** Empties the outbox: at once after this instance's commits, and by polling for what other instances left. */
public final class Relay {

    private static final int BATCH = 2_000;
    private static final Duration POLL = Duration.ofSeconds(1);

    private static final Duration LAST_ROUNDS = Duration.ofSeconds(3);

    // Above about 1,000 events a second, a round for every commit would take the processor from the commits.
    // Waiting a little gathers them; below that rate it would only add latency.
    private static final long RATE_WINDOW_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final int BUSY_EVENTS_PER_WINDOW = 100;
    private static final Duration GATHER = Duration.ofMillis(20);

    private final Outbox outbox;
    private final DelayedOutbox delayed;
    private final Forwarder forwarder;
    private final EngineClock clock;
    private final Loop loop = Loop.daemon("eda-relay", new Loop.Job() {
        @Override
        public Duration round() {
            return relay();
        }

        @Override
        public void finish() {
            forwardTheRest();
        }
    });
    private final AtomicBoolean rowsExpected = new AtomicBoolean();
    private final AtomicBoolean delayedChanged = new AtomicBoolean();

    // Only the loop's thread touches these.
    private Instant nextDelayedCheck = Instant.MIN;
    private long windowStart = System.nanoTime();
    private int movedInWindow;
    private boolean wasBusy;

    public Relay(Outbox outbox, DelayedOutbox delayed, Forwarder forwarder, EngineClock clock) {
        this.outbox = outbox;
        this.delayed = delayed;
        this.forwarder = forwarder;
        this.clock = clock;
        clock.onAdvance(() -> committed(true));
    }

    public void start() {
        loop.start();
    }

    /** Rows that can't be moved in a few seconds stay for another instance, or the next start. */
    public void stop() {
        loop.stop(Duration.ofSeconds(5));
    }

    void committed(boolean someDelayed) {
        if (someDelayed) {
            delayedChanged.set(true);
        }
        if (!rowsExpected.getAndSet(true) || someDelayed) {
            loop.wakeUp();
        }
    }

    public Workload workload() {
        Instant nextDelayed = delayed.nextDue();
        boolean busy = (nextDelayed != null && !nextDelayed.isAfter(clock.now())) || !outbox.isEmpty();
        if (busy) {
            committed(true);
        }
        return new Workload(busy, null, nextDelayed);
    }

    private Duration relay() {
        try {
            boolean released = releaseDelayed();
            if (rowsExpected.getAndSet(false) || released) {
                return forward();
            }
            if (outbox.isEmpty()) {
                return untilNextLook();
            }
            // Nothing here explains these rows, so look at the whole outbox.
            forwarder.reset();
            return forward();
        } catch (RuntimeException e) {
            forwarder.reset();
            throw e;
        }
    }

    private Duration forward() {
        Forwarder.Round round = forwarder.forward(BATCH);
        boolean busy = isBusyAfter(round.moved());
        if (round.full()) {
            rowsExpected.set(true);
            return Duration.ZERO;
        }
        if (busy) {
            loop.pause(GATHER);
        }
        return untilNextLook();
    }

    /** A job that publishes and exits has no next start for a while. */
    private void forwardTheRest() {
        long deadline = System.nanoTime() + LAST_ROUNDS.toNanos();
        boolean more = rowsExpected.getAndSet(false);
        while (more && System.nanoTime() - deadline < 0) {
            more = forwarder.forward(BATCH).full();
        }
    }

    private boolean isBusyAfter(int moved) {
        long elapsed = System.nanoTime() - windowStart;
        if (elapsed > RATE_WINDOW_NANOS) {
            wasBusy = movedInWindow * RATE_WINDOW_NANOS / elapsed >= BUSY_EVENTS_PER_WINDOW;
            windowStart += elapsed;
            movedInWindow = 0;
        }
        movedInWindow += moved;
        return wasBusy;
    }

    /** Returns whether any events entered the outbox. */
    private boolean releaseDelayed() {
        Instant now = clock.now();
        Instant poll = now.plus(POLL);
        // A check that seems far off means that the clock was set back.
        if (!delayedChanged.getAndSet(false) && now.isBefore(nextDelayedCheck) && !nextDelayedCheck.isAfter(poll)) {
            return false;
        }
        nextDelayedCheck = now;
        Instant due = delayed.nextDue();
        if (due != null && !due.isAfter(now)) {
            delayed.release(now);
            return true;
        }
        nextDelayedCheck = due != null && due.isBefore(poll) ? due : poll;
        return false;
    }

    private Duration untilNextLook() {
        Duration wait = Duration.between(clock.now(), nextDelayedCheck);
        return wait.isNegative() ? Duration.ZERO : wait.compareTo(POLL) < 0 ? wait : POLL;
    }
}
