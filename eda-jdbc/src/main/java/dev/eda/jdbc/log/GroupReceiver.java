package dev.eda.jdbc.log;

import dev.eda.jdbc.MessageRows;
import dev.eda.store.FilteringReceiver;
import dev.eda.store.LeaseStore;
import dev.eda.transport.Assignments;
import dev.eda.transport.Cursor;
import dev.eda.transport.Partition;
import dev.eda.workers.Interval;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Holds this instance's even share of a group's partitions, and stores their cursors. */
final class GroupReceiver extends LogReceiver implements FilteringReceiver {
    private static final Log logger = LogFactory.getLog(GroupReceiver.class);

    /** After a crash, listeners that aren't transactional see at most this much of the past again. */
    private static final Duration STORE_EVERY = Duration.ofMillis(250);

    private final GroupCursors cursors;
    private final Runnable announceHandOver;
    private final UnwantedKinds unwanted = new UnwantedKinds();
    private final Interval stores;
    private final Interval heartbeats;

    private Map<Integer, Long> stored = Map.of();
    private GroupCursors.@Nullable Overview balancedFor;
    private volatile boolean settled;

    GroupReceiver(EventLog log, Assignments assignments, GroupCursors cursors, Runnable announceHandOver) {
        super(log, assignments);
        this.cursors = cursors;
        this.announceHandOver = announceHandOver;
        this.stores = log.workers().every(STORE_EVERY);
        this.heartbeats = log.workers().every(LeaseStore.HEARTBEAT);
        heartbeats.expire();
    }

    @Override
    long probe() {
        heartbeats.runIfDue(() -> {
            cursors.stayMember();
            store(positions());
        });
        GroupCursors.Probe probe = cursors.probe();
        if (!settled || probe.overview().free() > 0 || !probe.overview().equals(balancedFor)) {
            if (balancedFor == null) {
                announceHandOver.run();
            }
            rebalance(probe.overview());
            balancedFor = probe.overview();
        }
        return probe.head();
    }

    @Override
    Duration upkeep() {
        Map<Integer, Long> given = new TreeMap<>();
        if (shares.handOver((partition, cursor) -> given.put(partition.number(), cursor.done()))) {
            store(given);
            cursors.release(given.keySet());
            announceHandOver.run();
        }
        Map<Integer, Long> positions = positions();
        return stores.runIfDue(!positions.equals(stored), () -> store(positions));
    }

    private void rebalance(GroupCursors.Overview overview) {
        if (overview.cursors() < overview.partitions()) {
            cursors.createCursors(false);
        }
        int share = cursors.share(overview.partitions());
        shares.keepAtMost(share);
        if (shares.held().size() < share) {
            cursors.acquire(share - shares.held().size(), positions().keySet()).forEach((number, position) -> {
                shares.gained(partition(number), new Cursor(position));
                wakeUp();
            });
        }
        settled = shares.held().size() >= share;
    }

    private void store(Map<Integer, Long> positions) {
        stored = positions;
        if (!positions.isEmpty() && !cursors.storeAndRenew(positions)) {
            logger.warn(
                    "This instance has lost its partitions: it was silent for longer than its lease, or the database has failed over");
            Set<Integer> held = positions().keySet();
            held.forEach(number -> shares.lost(partition(number)));
            settled = false;
            cursors.release(held);
        }
    }

    private Map<Integer, Long> positions() {
        Map<Integer, Long> positions = new TreeMap<>();
        shares.held().forEach((partition, cursor) -> positions.put(partition.number(), cursor.done()));
        return positions;
    }

    @Override
    MessageRows.Page<EventLog.Place> read(long after, long upTo, List<Partition> partitions) {
        return log.read(
                after, upTo, partitions.stream().map(Partition::number).toList(), null, unwanted.current(), BATCH);
    }

    @Override
    public void readOnly(Supplier<BiPredicate<String, String>> wanted) {
        unwanted.checkWith(wanted);
    }

    @Override
    public void unwanted(String destination, String eventType) {
        unwanted.add(destination, eventType);
    }

    @Override
    Partition partitionFor(int number) {
        return partition(number);
    }

    @Override
    boolean isSettled() {
        return settled;
    }

    @Override
    void release(boolean afterFailure) {
        if (!afterFailure) {
            store(positions());
        }
        cursors.leave();
        announceHandOver.run();
    }
}
