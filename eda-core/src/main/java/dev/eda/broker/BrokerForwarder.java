package dev.eda.broker;

import dev.eda.EventEnvelope;
import dev.eda.relay.Forwarder;
import dev.eda.relay.Lease;
import dev.eda.relay.Relay;
import dev.eda.spi.LeaseStore;
import dev.eda.spi.OutboxStore;
import dev.eda.spi.Problem;
import dev.eda.spi.SendFailure;
import dev.eda.spi.Stopwatch;
import dev.eda.spi.Workers;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Sends outbox rows to a broker, and deletes those that it has confirmed. No connection or lock is held meanwhile.
 * The instance that has rows to send takes the lease, and keeps it for as long as rows keep coming, from any instance.
 * The lease only spares duplicates: every relay sends a key's oldest rows first, so two at once can't change the order
 * in which events are first seen.
 */
final class BrokerForwarder implements Forwarder {

    private static final Duration RELEASE_WHEN_IDLE_FOR = Duration.ofSeconds(1);

    /** A round with this many events of one key may take a round trip for each, and has to end well within the lease. */
    private static final int MAX_ROWS = 1_000;

    private final OutboxStore outbox;
    private final OutboxSender sender;
    private final Lease lease;
    private final FailingDestinations failing;
    private final Workers workers;
    private final Stopwatch sinceMoved;
    private volatile boolean replaysDue;

    BrokerForwarder(OutboxStore outbox, LeaseStore leases, OutboxSender sender, String provider, Workers workers) {
        this.outbox = outbox;
        this.sender = sender;
        this.lease = new Lease(leases, outbox.name(), workers);
        this.failing = new FailingDestinations(outbox, sender, provider, workers);
        this.workers = workers;
        this.sinceMoved = workers.stopwatch();
    }

    @Override
    public long maxEventSize() {
        return sender.maxEventSize();
    }

    @Override
    public void check(EventEnvelope event) {
        sender.check(event);
    }

    @Override
    public Round forward(int max) {
        failing.recovered().set(false);
        if (!lease.keep() && !takeOver()) {
            // The holder looks for rows all the time. Asking for its lease after every commit would only load the
            // database.
            workers.pause(Relay.GATHER);
            return new Round(0, false);
        }
        boolean moreReplays = replaysDue && resend();
        Round round = send(Math.min(max, MAX_ROWS));
        if (round.moved() > 0) {
            sinceMoved.restart();
        } else if (sinceMoved.hasReached(RELEASE_WHEN_IDLE_FOR)) {
            lease.release();
        }
        return new Round(round.moved(), round.full() || moreReplays);
    }

    private boolean takeOver() {
        if (!lease.acquire()) {
            return false;
        }
        try {
            sender.takeOver();
        } catch (RuntimeException e) {
            lease.release();
            throw e;
        }
        sinceMoved.restart();
        return true;
    }

    private boolean resend() {
        Set<String> passedOver = failing.names();
        Map<String, Throwable> failures = sender.resend(destination -> !passedOver.contains(destination));
        failures.forEach(failing::add);
        return hasOtherWork() && passedOver.isEmpty() && failures.isEmpty();
    }

    private Round send(int max) {
        Set<String> passedOver = failing.names();
        OutboxStore.Batch batch = outbox.oldest(passedOver, max);
        if (batch.ids().isEmpty()) {
            return new Round(0, false);
        }
        List<SendFailure> unsent = sender.send(batch.messages());
        Set<Long> staying =
                unsent.stream().map(failure -> batch.ids().get(failure.index())).collect(Collectors.toSet());
        outbox.delete(batch.ids().stream().filter(id -> !staying.contains(id)).toList());
        unsent.forEach(
                failure -> failing.add(batch.messages().get(failure.index()).destination(), failure.cause()));
        if (passedOver.isEmpty() && unsent.isEmpty()) {
            outbox.passed(batch);
        }
        return new Round(batch.ids().size() - unsent.size(), batch.full());
    }

    @Override
    public boolean isOnDuty() {
        return lease.isHeld() || failing.recovered().get();
    }

    @Override
    public boolean hasOtherWork() {
        replaysDue = sender.hasReplays();
        return replaysDue;
    }

    @Override
    public void rewind() {
        outbox.rewind();
    }

    @Override
    public void reset() {
        rewind();
        lease.invalidate();
    }

    @Override
    public void finish() {
        failing.stop();
        lease.release();
    }

    @Override
    public List<Problem> problems() {
        return failing.problems();
    }
}
