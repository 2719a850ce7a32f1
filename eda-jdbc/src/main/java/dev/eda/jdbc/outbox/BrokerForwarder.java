package dev.eda.jdbc.outbox;

import dev.eda.jdbc.Database;
import dev.eda.jdbc.Dialect;
import dev.eda.jdbc.MessageRows;
import dev.eda.spi.Problem;
import dev.eda.spi.Unsent;
import dev.eda.spi.Uplink;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;

/**
 * Sends outbox rows to a broker, and deletes those that it has confirmed. No connection or lock is held meanwhile.
 * The instance that has rows to send takes the lease, and keeps it for as long as rows keep coming, from any instance.
 */
public final class BrokerForwarder implements Forwarder {

    private static final long IDLE_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** A round with this many events of one key may take a round trip for each, and has to end well within the lease. */
    private static final int MAX_ROWS = 1_000;

    private final Database database;
    private final Outbox outbox;
    private final Uplink uplink;
    private final RelayLease lease;
    private final FailingDestinations failing;

    private OutboxFloor floor;
    private long lastMoved;
    private volatile boolean replaysDue;

    public BrokerForwarder(Database database, Outbox outbox, Uplink uplink, String provider) {
        this.database = database;
        this.outbox = outbox;
        this.uplink = uplink;
        this.lease = new RelayLease(database, outbox.name());
        this.failing = new FailingDestinations(outbox, uplink, provider);
        this.floor = new OutboxFloor(database);
    }

    @Override
    public Round forward(int max) {
        failing.recovered().set(false);
        if (!lease.keep() && !takeOver()) {
            // The holder looks for rows all the time. Asking for its lease after every commit would only load the
            // database.
            LockSupport.parkNanos(Relay.GATHER.toNanos());
            return new Round(0, false);
        }
        boolean moreReplays = replaysDue && resend();
        Round round = send(Math.min(max, MAX_ROWS));
        if (round.moved() > 0) {
            lastMoved = System.nanoTime();
        } else if (System.nanoTime() - lastMoved > IDLE_NANOS) {
            lease.release();
        }
        return new Round(round.moved(), round.full() || moreReplays);
    }

    private boolean takeOver() {
        if (!lease.acquire()) {
            return false;
        }
        try {
            uplink.takeOver();
        } catch (RuntimeException e) {
            lease.release();
            throw e;
        }
        lastMoved = System.nanoTime();
        return true;
    }

    private boolean resend() {
        Set<String> passedOver = failing.names();
        Map<String, Throwable> failures = uplink.resend(destination -> !passedOver.contains(destination));
        failures.forEach(failing::add);
        return hasOtherWork() && passedOver.isEmpty() && failures.isEmpty();
    }

    private Round send(int max) {
        Set<String> passedOver = failing.names();
        MessageRows.Page<Integer> page = outbox.oldest(floor, passedOver, max);
        if (page.rows().isEmpty()) {
            return new Round(0, false);
        }
        List<Unsent> unsent = uplink.send(page.messages());
        Set<Long> staying = unsent.stream()
                .map(failure -> page.rows().get(failure.index()).id())
                .collect(Collectors.toSet());
        outbox.delete(page.ids().stream().filter(id -> !staying.contains(id)).toList());
        unsent.forEach(failure ->
                failing.add(page.rows().get(failure.index()).message().destination(), failure.cause()));
        boolean full = page.cut() || page.rows().size() == max;
        // The floor may only pass rows that are gone.
        if (database.dialect() == Dialect.POSTGRESQL && passedOver.isEmpty() && unsent.isEmpty()) {
            floor.afterRound(page.rows().get(page.rows().size() - 1).id(), full);
        }
        return new Round(page.rows().size() - unsent.size(), full);
    }

    @Override
    public boolean isOnDuty() {
        return lease.isHeld() || failing.recovered().get();
    }

    @Override
    public boolean hasOtherWork() {
        replaysDue = uplink.hasReplays();
        return replaysDue;
    }

    @Override
    public void reset() {
        floor = new OutboxFloor(database);
        lease.doubt();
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
