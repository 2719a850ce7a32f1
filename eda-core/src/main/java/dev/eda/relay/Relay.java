package dev.eda.relay;

import dev.eda.EventEnvelope;
import dev.eda.spi.PublishTarget;
import dev.eda.spi.Sending;
import dev.eda.spi.Workload;
import dev.eda.store.Forwarder;
import dev.eda.store.OutboxStore;
import dev.eda.workers.EngineClock;
import dev.eda.workers.Loop;
import dev.eda.workers.Problem;
import dev.eda.workers.Stopwatch;
import dev.eda.workers.Workers;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;

/** Empties the outbox: at once after this instance's commits, and by polling for what other instances left. */
public final class Relay implements Sending, Loop.Job, OutboxStore.Reader {

    static final int BATCH = 2_000;
    private static final Duration POLL = Duration.ofSeconds(1);

    private static final Duration LAST_ROUNDS = Duration.ofSeconds(3);

    /** How soon to look again at a timer that is due, and that an open transaction has changed. */
    static final Duration WHILE_LOCKED = Duration.ofMillis(100);

    // Above about 1,000 events a second, a round for every commit would take the processor from the commits.
    // Waiting a little gathers them; below that rate it would only add latency.
    private static final Duration RATE_WINDOW = Duration.ofMillis(100);
    private static final int BUSY_EVENTS_PER_WINDOW = 100;
    public static final Duration GATHER = Duration.ofMillis(20);

    private final OutboxStore outbox;
    private final Forwarder forwarder;
    private final CronEvents cronEvents;
    private final Workers workers;
    private final EngineClock clock;
    private final PublishTarget publishTarget;
    private final Loop loop;
    private final AtomicBoolean rowsExpected = new AtomicBoolean();
    private final AtomicBoolean delayedChanged = new AtomicBoolean();

    // Only the loop's thread touches these.
    private Instant nextPoll = Instant.MIN;
    private final Stopwatch rateWindow;
    private int movedInWindow;
    private boolean wasBusy;
    private boolean forwardedSincePoll;

    public Relay(OutboxStore outbox, Forwarder forwarder, CronEvents cronEvents, Workers workers) {
        this.cronEvents = cronEvents;
        this.outbox = outbox;
        this.forwarder = forwarder;
        this.workers = workers;
        this.clock = workers.clock();
        this.rateWindow = workers.stopwatch();
        this.loop = workers.loop("eda-relay", this);
        this.publishTarget = outbox.publishTarget(this);
        clock.onAdvance(this::wakeUp);
    }

    @Override
    public PublishTarget publishTarget() {
        return publishTarget;
    }

    @Override
    public long maxEventSize() {
        return forwarder.maxEventSize();
    }

    @Override
    public void check(EventEnvelope event) {
        forwarder.check(event);
    }

    @Override
    public void start() {
        loop.start();
    }

    /** Rows that can't be moved in a few seconds stay for another instance, or the next start. */
    @Override
    public void stop() {
        loop.stop(Duration.ofSeconds(5));
    }

    @Override
    public void wakeUp() {
        committed(true);
    }

    @Override
    public List<Problem> problems() {
        return forwarder.problems();
    }

    @Override
    public BooleanSupplier sentSoFar(Set<String> destinations) {
        long last = outbox.newest(destinations, Long.MAX_VALUE);
        if (last == 0) {
            return () -> true;
        }
        committed(false);
        return () -> outbox.newest(destinations, last) == 0;
    }

    @Override
    public void committed(boolean someDelayed) {
        if (someDelayed) {
            delayedChanged.set(true);
        }
        if (!rowsExpected.getAndSet(true) || someDelayed) {
            loop.wakeUp();
        }
    }

    @Override
    public Workload workload() {
        OutboxStore.Status status = outbox.status(true);
        boolean busy = status.needsRound(clock.now()) || forwarder.hasOtherWork();
        if (busy) {
            wakeUp();
        }
        return new Workload(busy, null, status.nextDelayed());
    }

    @Override
    public Duration round() {
        try {
            boolean found = poll();
            return rowsExpected.getAndSet(false) || found || forwarder.findsOthersRows() ? forward() : untilNextLook();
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
        return forwarder.findsOthersRows() ? GATHER : untilNextLook();
    }

    /** Forwards what is left, since a batch job that publishes and exits may not start again for a long time. */
    @Override
    public void finish() {
        Stopwatch spent = workers.stopwatch();
        try {
            for (boolean more = rowsExpected.getAndSet(false); more && !spent.hasReached(LAST_ROUNDS); ) {
                more = forwarder.forward(BATCH).full();
            }
        } finally {
            forwarder.finish();
        }
    }

    private boolean isBusyAfter(int moved) {
        Duration elapsed = rateWindow.elapsed();
        if (elapsed.compareTo(RATE_WINDOW) > 0) {
            wasBusy = movedInWindow * RATE_WINDOW.toNanos() / elapsed.toNanos() >= BUSY_EVENTS_PER_WINDOW;
            rateWindow.restart();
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
        // A round also forwards other instances' rows, which spares a query that an old snapshot can make slow.
        OutboxStore.Status status = outbox.status(!forwardedSincePoll);
        forwardedSincePoll = false;
        if (status.hasRows()) {
            forwarder.rewind();
        }
        Instant due = status.nextDelayed();
        if (due != null && !due.isAfter(now)) {
            if (outbox.releaseDue(now, cronEvents) == 0) {
                nextPoll = now.plus(WHILE_LOCKED);
            }
            return true;
        }
        nextPoll = due != null && due.isBefore(usual) ? due : usual;
        return forwarder.hasOtherWork() || status.hasRows();
    }

    private Duration untilNextLook() {
        Duration wait = Duration.between(clock.now(), nextPoll);
        return wait.isNegative() ? Duration.ZERO : Collections.min(List.of(wait, POLL));
    }
}
