package dev.eda.jdbc.outbox;

import dev.eda.spi.EngineClock;
import dev.eda.spi.Loop;
import dev.eda.spi.Problem;
import dev.eda.spi.Workload;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/** Empties the outbox: at once after this instance's commits, and by polling for what other instances left. */
final class Relay {

    private static final int BATCH = 2_000;
    private static final Duration POLL = Duration.ofSeconds(1);

    private static final Duration LAST_ROUNDS = Duration.ofSeconds(3);

    // Above about 1,000 events a second, a round for every commit would take the processor from the commits.
    // Waiting a little gathers them; below that rate it would only add latency.
    private static final long RATE_WINDOW_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final int BUSY_EVENTS_PER_WINDOW = 100;
    static final Duration GATHER = Duration.ofMillis(20);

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
            try {
                forwardTheRest();
            } finally {
                forwarder.finish();
            }
        }
    });
    private final AtomicBoolean rowsExpected = new AtomicBoolean();
    private final AtomicBoolean delayedChanged = new AtomicBoolean();

    // Only the loop's thread touches these.
    private Instant nextPoll = Instant.MIN;
    private long windowStart = System.nanoTime();
    private int movedInWindow;
    private boolean wasBusy;
    private boolean forwardedSincePoll;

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

    Optional<Problem> problem() {
        return loop.problem();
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
        Outbox.Glance glance = outbox.glance(true);
        Instant nextDelayed = glance.nextDelayed();
        boolean busy = glance.hasRows()
                || forwarder.hasOtherWork()
                || (nextDelayed != null && !nextDelayed.isAfter(clock.now()));
        if (busy) {
            committed(true);
        }
        return new Workload(busy, null, nextDelayed);
    }

    private Duration relay() {
        try {
            boolean found = poll();
            return rowsExpected.getAndSet(false) || found || forwarder.isOnDuty() ? forward() : untilNextLook();
        } catch (RuntimeException e) {
            forwarder.reset();
            rowsExpected.set(true);
            throw e;
        }
    }

    private Duration forward() {
        Forwarder.Round round = forwarder.forward(BATCH);
        forwardedSincePoll = true;
        boolean busy = isBusyAfter(round.moved());
        if (round.full()) {
            rowsExpected.set(true);
            return Duration.ZERO;
        }
        if (busy) {
            loop.pause(GATHER);
        }
        return forwarder.isOnDuty() ? GATHER : untilNextLook();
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

    /** Looks, when it is time, for what no local commit has announced. Returns whether the outbox has such rows. */
    private boolean poll() {
        Instant now = clock.now();
        Instant usual = now.plus(POLL);
        // A poll that seems far off means that the clock was set back.
        if (!delayedChanged.getAndSet(false) && now.isBefore(nextPoll) && !nextPoll.isAfter(usual)) {
            return false;
        }
        nextPoll = now;
        // Forwarding takes other instances' rows along, and under an old snapshot a look at the whole outbox is slow.
        Outbox.Glance glance = outbox.glance(!forwardedSincePoll);
        forwardedSincePoll = false;
        if (glance.hasRows()) {
            forwarder.reset();
        }
        Instant due = glance.nextDelayed();
        if (due != null && !due.isAfter(now)) {
            delayed.release(now);
            return true;
        }
        nextPoll = due != null && due.isBefore(usual) ? due : usual;
        return forwarder.hasOtherWork() || glance.hasRows();
    }

    private Duration untilNextLook() {
        Duration wait = Duration.between(clock.now(), nextPoll);
        return wait.isNegative() ? Duration.ZERO : wait.compareTo(POLL) < 0 ? wait : POLL;
    }
}
