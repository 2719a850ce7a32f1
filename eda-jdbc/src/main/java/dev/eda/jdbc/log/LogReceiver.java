package dev.eda.jdbc.log;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.eda.jdbc.MessageRows;
import dev.eda.transport.Assignments;
import dev.eda.transport.Cursor;
import dev.eda.transport.Partition;
import dev.eda.transport.Received;
import dev.eda.transport.Receiver;
import dev.eda.transport.Shares;
import dev.eda.workers.Signal;
import dev.eda.workers.Stopwatch;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.springframework.util.Assert;

/** Reads the log for the partitions that a subclass gives it. One query serves all that are at the same position. */
abstract sealed class LogReceiver implements Receiver permits GroupReceiver, BroadcastReceiver {
    static final String LOST_EVENTS = "The log has lost its newest events, as after a failover or a restore";
    static final int BATCH = 2_000;

    /** Bounds the time of a query that has to pass many events of others. */
    static final int MAX_SPAN = 200_000;

    private static final Duration FASTEST_PROBE = Duration.ofMillis(20);
    private static final Duration SLOWEST_PROBE = Duration.ofSeconds(1);

    final EventLog log;
    final Shares<Cursor> shares;

    private final Signal signal;
    private final AtomicLong head = new AtomicLong();
    private final AtomicBoolean probeAsked = new AtomicBoolean(true);
    private final Stopwatch sinceProbe;
    private Duration probeInterval = SLOWEST_PROBE;
    private boolean failed;

    LogReceiver(EventLog log, Assignments assignments) {
        this.log = log;
        this.shares = new Shares<>(assignments);
        this.signal = log.workers().newSignal();
        this.sinceProbe = log.workers().stopwatch();
    }

    /** Asks the database for the log's head, and reacts to whatever else it learns. */
    abstract long probe();

    /** Called on every poll. Returns how soon it needs to be called again. */
    abstract Duration upkeep();

    /** Reads up to {@link #BATCH} events of these partitions, from after one position up to another. */
    abstract MessageRows.Page<EventLog.Place> read(long after, long upTo, List<Partition> partitions);

    /** The partition in which this receiver hands out the events of this one of the log's. */
    abstract Partition partitionFor(int number);

    /** Whether it has all the partitions that it is going to get. */
    abstract boolean isSettled();

    /** After a failure, which may have been a failover, the positions in memory may belong to another history. */
    abstract void release(boolean afterFailure);

    static Partition partition(int number) {
        return new Partition(EventLog.STREAM, number);
    }

    @Override
    public List<Received> poll(Set<Partition> wanted, Duration wait) {
        try {
            probeIfDue();
            Duration untilUpkeep = upkeep();
            if (behind(wanted).isEmpty()) {
                signal.await(Collections.min(List.of(wait, untilUpkeep, sinceProbe.remaining(probeInterval))));
            }
            return fetch(behind(wanted));
        } catch (RuntimeException e) {
            failed = true;
            throw e;
        }
    }

    /** Probes often while that finds events that no signal announced, and slows down to once a second. */
    private void probeIfDue() {
        if (!probeAsked.getAndSet(false) && !sinceProbe.hasReached(probeInterval)) {
            return;
        }
        long known = head.get();
        long found = probe();
        Assert.state(found >= known, LOST_EVENTS);
        boolean news = head.getAndAccumulate(found, Math::max) < found;
        probeInterval = news ? FASTEST_PROBE : Collections.min(List.of(SLOWEST_PROBE, probeInterval.multipliedBy(2)));
        sinceProbe.restart();
    }

    /** The wanted partitions that have something to read, by position. */
    private NavigableMap<Long, List<Partition>> behind(Set<Partition> wanted) {
        NavigableMap<Long, List<Partition>> byPosition = new TreeMap<>();
        shares.held().forEach((partition, cursor) -> {
            if (wanted.contains(partition) && cursor.scanned() < head.get()) {
                byPosition
                        .computeIfAbsent(cursor.scanned(), unused -> new ArrayList<>())
                        .add(partition);
            }
        });
        return byPosition;
    }

    /** Reads for those furthest behind, and only as far as the next ones, with which they then go on together. */
    private List<Received> fetch(NavigableMap<Long, List<Partition>> behind) {
        if (behind.isEmpty()) {
            return List.of();
        }
        long from = behind.firstKey();
        List<Partition> partitions = behind.firstEntry().getValue();
        long upTo = Math.min(from + MAX_SPAN, requireNonNullElse(behind.higherKey(from), head.get()));
        MessageRows.Page<EventLog.Place> page = read(from, upTo, partitions);

        List<Received> batch = new ArrayList<>(page.rows().size());
        for (MessageRows.Row<EventLog.Place> row : page.rows()) {
            Partition partition = partitionFor(row.extra().partition());
            cursor(partition).handOut(row.id());
            batch.add(new Received(
                    partition,
                    row.id(),
                    row.message(),
                    Instant.ofEpochMilli(row.extra().arrivedAt())));
        }
        boolean stoppedEarly = page.cut() || batch.size() == BATCH;
        long scanned = !stoppedEarly
                ? upTo
                : batch.isEmpty() ? from : batch.get(batch.size() - 1).position();
        partitions.forEach(partition -> cursor(partition).scannedTo(scanned));
        return batch;
    }

    @Override
    public void acknowledge(Partition partition, long position) {
        cursor(partition).acknowledge(position);
    }

    @Override
    public boolean isCaughtUp() {
        long end = log.head();
        headIsAt(end);
        return isSettled() && shares.held().values().stream().allMatch(cursor -> cursor.scanned() >= end);
    }

    void headIsAt(long position) {
        if (head.getAndAccumulate(position, Math::max) < position) {
            signal.raise();
        }
    }

    void probeNow() {
        probeAsked.set(true);
        signal.raise();
    }

    @Override
    public void wakeUp() {
        signal.raise();
    }

    @Override
    public void close() {
        log.closed(this);
        release(failed);
    }

    private Cursor cursor(Partition partition) {
        return requireNonNull(shares.held().get(partition));
    }

    @Override
    public boolean limitsUnacknowledged() {
        return false;
    }
}
