package dev.eda.consume;

import dev.eda.deliver.ParkedChains;
import dev.eda.store.Chain;
import dev.eda.store.ParkedEvent;
import dev.eda.workers.Loop;
import dev.eda.workers.Workers;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Parks events that only have to wait: in the order in which it is given them, and many at a time. Thread-safe. */
final class ParkingWriter {

    private static final int MAX_ROWS = 2_000;
    private static final Duration LOOK_EVERY = Duration.ofSeconds(1);

    interface Entry {

        Window window();

        @Nullable
        Chain chain();

        /** Whether its attempt is under way, so that its row needs an id and a lease. */
        boolean isRunning();

        ParkedEvent row(ParkedEvent.Status status);

        /** The id is only there for one that is running, and whose row is new. */
        void stored(OptionalLong id);
    }

    private final ParkedChains chains;
    private final RowLeases leases;
    private final DueTimes dueTimes;
    private final Loop loop;
    private final Deque<Entry> queue = new ArrayDeque<>();
    private final Map<Chain, Integer> writing = new HashMap<>();
    private final AtomicInteger pending = new AtomicInteger();

    ParkingWriter(String group, ParkedChains chains, RowLeases leases, DueTimes dueTimes, Workers workers) {
        this.chains = chains;
        this.leases = leases;
        this.dueTimes = dueTimes;
        this.loop = workers.loop("eda-parking-" + group, this::write);
    }

    void start() {
        loop.start();
    }

    void stop() {
        loop.requestStop();
    }

    synchronized void add(Entry entry) {
        queue.add(entry);
        pending.incrementAndGet();
        count(entry, 1);
        loop.wakeUp();
    }

    /** Whether the chain has rows on their way. To be asked before the store is. */
    boolean isWriting(@Nullable Chain chain) {
        if (chain == null || pending.get() == 0) {
            return false;
        }
        synchronized (this) {
            return writing.containsKey(chain);
        }
    }

    boolean isIdle() {
        return pending.get() == 0;
    }

    private Duration write() {
        List<Entry> entries = take();
        try {
            store(entries.stream()
                    .filter(entry -> !entry.window().isAbandoned())
                    .toList());
        } catch (RuntimeException | Error e) {
            // Their partitions are read again, and no later row of theirs is written before that.
            entries.forEach(entry -> entry.window().fail(e));
        } finally {
            forget(entries);
        }
        leases.renew();
        return entries.isEmpty() ? LOOK_EVERY : Duration.ZERO;
    }

    /** Either one that is running, or several that aren't. */
    private List<Entry> take() {
        List<Entry> oldest;
        synchronized (this) {
            oldest = queue.stream().limit(MAX_ROWS).toList();
        }
        List<Entry> waiting =
                oldest.stream().takeWhile(entry -> !entry.isRunning()).toList();
        return waiting.isEmpty() ? oldest.stream().limit(1).toList() : waiting;
    }

    private void store(List<Entry> entries) {
        if (entries.isEmpty()) {
            return;
        }
        if (entries.get(0).isRunning()) {
            entries.get(0).stored(chains.park(entries.get(0).row(ParkedEvent.Status.untried(leases.nextEnd()))));
            return;
        }
        // Whatever was ahead in a chain may be removed at this moment, so the first row of each looks for itself.
        Set<Chain> seen = new HashSet<>();
        chains.parkAll(entries.stream()
                .map(entry -> entry.row(ParkedEvent.Status.untried(
                        entry.chain() == null || seen.add(entry.chain()) ? Instant.EPOCH : null)))
                .toList());
        entries.forEach(entry -> entry.stored(OptionalLong.empty()));
        dueTimes.lookNow();
    }

    private synchronized void forget(List<Entry> entries) {
        entries.forEach(entry -> count(queue.remove(), -1));
        pending.addAndGet(-entries.size());
    }

    private void count(Entry entry, int change) {
        Chain chain = entry.chain();
        if (chain != null) {
            writing.merge(chain, change, (before, more) -> before + more == 0 ? null : before + more);
        }
    }
}
