package dev.eda.broker;

import dev.eda.EventEnvelope;
import dev.eda.relay.Lease;
import dev.eda.relay.Relay;
import dev.eda.store.Forwarder;
import dev.eda.store.LeaseStore;
import dev.eda.store.OutboxStore;
import dev.eda.transport.SendFailure;
import dev.eda.workers.Problem;
import dev.eda.workers.Stopwatch;
import dev.eda.workers.Workers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Sends outbox rows to a broker, and deletes those that it has confirmed. No connection or lock is held meanwhile.
 * The instance that has rows to send takes the lease, and keeps it for as long as rows keep coming, from any instance.
 * Every relay sends a key's oldest rows first, so even two at once can't change the order in which events are first
 * seen. {@link ResendMarks} deals with the duplicates.
 */
final class BrokerForwarder implements Forwarder {

    private static final Duration RELEASE_WHEN_IDLE_FOR = Duration.ofSeconds(1);

    /** If all events have one key, some brokers need a round trip for each, and that has to end well within the lease. */
    static final int MAX_ROWS = 1_000;

    private final OutboxStore outbox;
    private final OutboxSender sender;
    private final Lease lease;
    private final FailingDestinations failing;
    private final ResendMarks marks = new ResendMarks();
    private final Workers workers;
    private final Stopwatch sinceMoved;
    private volatile boolean replaysDue;

    BrokerForwarder(OutboxStore outbox, LeaseStore leases, OutboxSender sender, String provider, Workers workers) {
        this.outbox = outbox;
        this.sender = sender;
        this.lease = new Lease(leases, outbox.name(), workers);
        this.failing = new FailingDestinations(outbox, sender, lease, provider, workers);
        this.workers = workers;
        this.sinceMoved = workers.stopwatch();
    }

    @Override
    public long maxEventSize() {
        return sender.wire().maxBodySize();
    }

    @Override
    public void check(EventEnvelope event) {
        sender.wire().check(event);
    }

    @Override
    public Round forward(int max) {
        if (!lease.keep() && !takeOver()) {
            // The holder looks for rows all the time, so asking for its lease after every commit would be wasted.
            workers.pause(Relay.GATHER);
            return new Round(0, false);
        }
        boolean moreReplays = replaysDue && resend();
        Round round = send(Math.min(max, MAX_ROWS));
        if (round.moved() > 0) {
            sinceMoved.restart();
        } else if (sinceMoved.hasReached(RELEASE_WHEN_IDLE_FOR)) {
            // This also applies while destinations fail, since another instance may be able to reach them.

            release();
        }
        return new Round(round.moved(), round.full() || moreReplays);
    }

    private boolean takeOver() {
        LeaseStore.Acquisition acquisition = lease.acquire();
        if (acquisition == LeaseStore.Acquisition.REFUSED) {
            return false;
        }
        if (acquisition == LeaseStore.Acquisition.UNFINISHED) {
            marks.begin();
        }
        sender.takeOver();
        sinceMoved.restart();
        return true;
    }

    /** While a destination fails, its thread may be about to send a row. */
    private void release() {
        lease.release(!marks.isActive() && failing.names().isEmpty());
    }

    private boolean resend() {
        Set<String> passedOver = failing.names();
        Map<String, Throwable> failures = sender.resend(destination -> !passedOver.contains(destination));
        failures.forEach(failing::add);
        replaysDue = sender.hasReplays();
        return replaysDue && passedOver.isEmpty() && failures.isEmpty();
    }

    private Round send(int max) {
        Set<String> passedOver = failing.names();
        return passedOver.isEmpty() ? sendOldest(max) : sendByDestination(passedOver, max);
    }

    private Round sendOldest(int max) {
        OutboxStore.Batch batch = outbox.oldest(max);
        // The lease is checked after each read, which is what ResendMarks relies on.
        if (!lease.keep()) {
            return new Round(0, true);
        }
        int moved = send(batch);
        if (moved == batch.ids().size()) {
            if (moved > 0) {
                outbox.passed(batch);
            }
            if (!batch.full()) {
                marks.end();
            }
        }
        return new Round(moved, batch.full());
    }

    /** Reading in the order of the ids would have to pass all rows of the failing destinations in every round. */
    private Round sendByDestination(Set<String> passedOver, int max) {
        int moved = 0;
        boolean full = false;
        for (String destination : outbox.destinations()) {
            if (!passedOver.contains(destination)) {
                OutboxStore.Batch batch = outbox.oldestOf(destination, max);
                if (!lease.keep()) {
                    return new Round(moved, true);
                }
                moved += send(batch);
                full |= batch.full();
            }
        }
        return new Round(moved, full);
    }

    /** Returns how many rows have left the outbox. */
    private int send(OutboxStore.Batch batch) {
        if (batch.ids().isEmpty()) {
            return 0;
        }

        List<SendFailure> unsent = sender.send(batch.messages(), marks::marks);
        Set<Integer> staying = unsent.stream().map(SendFailure::index).collect(Collectors.toSet());
        List<Long> done = new ArrayList<>(batch.ids().size());
        for (int i = 0; i < batch.ids().size(); i++) {
            if (!staying.contains(i)) {
                done.add(batch.ids().get(i));
                marks.countSent(batch.messages().get(i));
            }
        }
        outbox.delete(done);
        unsent.forEach(
                failure -> failing.add(batch.messages().get(failure.index()).destination(), failure.cause()));
        return done.size();
    }

    @Override
    public boolean findsOthersRows() {
        return lease.isHeld();
    }

    @Override
    public boolean hasOtherWork() {
        replaysDue = sender.hasReplays();
        return replaysDue || !failing.names().isEmpty();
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
        try {
            release();
        } finally {
            failing.stop();
        }
    }

    @Override
    public List<Problem> problems() {
        return failing.problems();
    }
}
