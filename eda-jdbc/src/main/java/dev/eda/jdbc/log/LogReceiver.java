package dev.eda.jdbc.log;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.eda.jdbc.MessageRows;
import dev.eda.spi.Cursor;
import dev.eda.spi.Partition;
import dev.eda.spi.Received;
import dev.eda.spi.Receiver;
import dev.eda.spi.Signal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** Reads the log for the partitions that a subclass gives it. One query serves all that are at the same position. */
abstract sealed class LogReceiver implements Receiver permits GroupReceiver, BroadcastReceiver {

    static final String LOST_EVENTS = "The log has lost its newest events, as after a failover or a restore";

    private static final int BATCH = 2_000;

    /** Bounds the time of a query that has to pass many events of others. */
    static final int MAX_SPAN = 200_000;

    private static final long FASTEST_PROBE_NANOS = TimeUnit.MILLISECONDS.toNanos(20);
    private static final long SLOWEST_PROBE_NANOS = TimeUnit.SECONDS.toNanos(1);

    final Map<Integer, Cursor> cursors = new ConcurrentHashMap<>();
    private final EventLog log;
    private final Signal signal;
    private final AtomicLong head = new AtomicLong();
    private final AtomicBoolean probeAsked = new AtomicBoolean(true);
    private long probeInterval = SLOWEST_PROBE_NANOS;
    private long lastProbe;
    private boolean failed;

    LogReceiver(EventLog log) {
        this.log = log;
        this.signal = log.workers().newSignal();
    }

    /** Asks the database for the log's head, and reacts to whatever else it learns. */
    abstract long probe();

    /** Called on every poll. Returns how soon it needs to be called again. */
    abstract Duration upkeep();

    /** Which partitions to select for these cursors; null for all. */
    abstract @Nullable Collection<Integer> filter(Collection<Integer> cursorNumbers);

    /** Which destinations to select; null for all. */
    @Nullable
    Set<String> destinations() {
        return null;
    }

    /** Called before the log is read up to this position. It throws if that would pass over events. */
    void beforeReading(long upTo) {}

    abstract int cursorOf(int partition);

    abstract void release();

    static Partition partition(int number) {
        return new Partition(EventLog.STREAM, number);
    }

    @Override
    public List<Received> poll(Set<Partition> wanted, Duration wait) {
        try {
            return fetch(wanted, wait);
        } catch (RuntimeException e) {
            failed = true;
            throw e;
        }
    }

    boolean hasFailed() {
        return failed;
    }

    private List<Received> fetch(Set<Partition> wanted, Duration wait) {
        probeIfDue();
        Duration untilUpkeep = upkeep();
        if (behind(wanted).isEmpty()) {
            Duration untilProbe = Duration.ofNanos(lastProbe + probeInterval - System.nanoTime());
            signal.await(Collections.min(List.of(wait, untilUpkeep, untilProbe)));
        }
        return read(behind(wanted));
    }

    /** Probes often while that finds events that no signal announced, and slows down to once a second. */
    private void probeIfDue() {
        if (!probeAsked.getAndSet(false) && System.nanoTime() - lastProbe < probeInterval) {
            return;
        }
        long known = head.get();
        long found = probe();
        Assert.state(found >= known, LOST_EVENTS);
        boolean news = head.getAndAccumulate(found, Math::max) < found;
        probeInterval = news ? FASTEST_PROBE_NANOS : Math.min(SLOWEST_PROBE_NANOS, probeInterval * 2);
        lastProbe = System.nanoTime();
    }

    /** The wanted partitions that have something to read, by position. */
    private NavigableMap<Long, List<Integer>> behind(Set<Partition> wanted) {
        NavigableMap<Long, List<Integer>> byPosition = new TreeMap<>();
        long end = head.get();
        for (Partition partition : wanted) {
            Cursor cursor = cursors.get(partition.number());
            if (cursor != null && cursor.scanned() < end) {
                byPosition
                        .computeIfAbsent(cursor.scanned(), unused -> new ArrayList<>())
                        .add(partition.number());
            }
        }
        return byPosition;
    }

    /** Reads for those furthest behind, and only as far as the next ones, with which they then go on together. */
    private List<Received> read(NavigableMap<Long, List<Integer>> behind) {
        if (behind.isEmpty()) {
            return List.of();
        }
        long from = behind.firstKey();
        List<Integer> numbers = behind.firstEntry().getValue();
        long upTo = Math.min(from + MAX_SPAN, requireNonNullElse(behind.higherKey(from), head.get()));
        beforeReading(upTo);
        MessageRows.Page<EventLog.Place> page = log.read(from, upTo, filter(numbers), destinations(), BATCH);
        List<Received> batch = new ArrayList<>(page.rows().size());
        for (MessageRows.Row<EventLog.Place> row : page.rows()) {
            int number = cursorOf(row.extra().partition());
            cursor(number).handOut(row.id());
            batch.add(new Received(
                    partition(number),
                    row.id(),
                    row.message(),
                    Instant.ofEpochMilli(row.extra().arrivedAt())));
        }
        boolean stoppedEarly = page.cut() || batch.size() == BATCH;
        long scanned = !stoppedEarly
                ? upTo
                : batch.isEmpty() ? from : batch.get(batch.size() - 1).position();
        numbers.forEach(number -> cursor(number).scannedTo(scanned));
        return batch;
    }

    @Override
    public void acknowledge(Partition partition, long position) {
        cursor(partition.number()).acknowledge(position);
    }

    @Override
    public boolean isCaughtUp() {
        long end = log.head();
        headIsAt(end);
        return isSettled() && cursors.values().stream().allMatch(cursor -> cursor.scanned() >= end);
    }

    /** Whether it has all the partitions that it is going to get. */
    abstract boolean isSettled();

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
        release();
    }

    private Cursor cursor(int number) {
        return requireNonNull(cursors.get(number));
    }
}
