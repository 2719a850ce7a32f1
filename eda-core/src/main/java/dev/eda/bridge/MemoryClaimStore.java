package dev.eda.bridge;

import dev.eda.workers.EngineClock;
import java.time.Duration;
import java.time.Instant;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Receipts on this instance's heap. Beyond its capacity, the oldest are forgotten early. */
public final class MemoryClaimStore implements ClaimStore {

    private static final Log log = LogFactory.getLog(MemoryClaimStore.class);

    /** In the order of their last change, which for receipts is also that of their expiry. */
    private final Map<String, Entry> entries = new LinkedHashMap<>();

    private final int capacity;
    private final EngineClock clock;
    private boolean warned;

    public MemoryClaimStore(int capacity, EngineClock clock) {
        this.capacity = capacity;
        this.clock = clock;
    }

    @Override
    public synchronized Outcome claim(String key, Duration lease) {
        Instant now = clock.now();
        Entry known = entries.get(key);
        if (known != null && !known.hasExpired(now)) {
            return known.outcome();
        }
        putLast(key, Entry.pending(now, lease));
        return Outcome.CLAIMED;
    }

    @Override
    public synchronized void confirm(String key, Duration timeToLive) {
        putLast(key, Entry.confirmed(clock.now(), timeToLive));
        prune();
        if (entries.size() > capacity && !warned) {
            warned = true;
            log.warn(
                    "The memory store holds " + capacity + " receipts, and now forgets the oldest early, so a"
                            + " late repeat is published again. Use a database, or for webhooks raise eda.webhooks.idempotency.max-entries.");
        }
        dropOldestWhile(oldest -> entries.size() > capacity);
    }

    @Override
    public synchronized void release(String key) {
        entries.remove(key);
    }

    @Override
    public synchronized boolean prune() {
        Instant now = clock.now();
        dropOldestWhile(oldest -> oldest.hasExpired(now));
        return false;
    }

    synchronized int size() {
        return entries.size();
    }

    private void putLast(String key, Entry entry) {
        entries.remove(key);
        entries.put(key, entry);
    }

    private void dropOldestWhile(Predicate<Entry> test) {
        Iterator<Entry> oldestFirst = entries.values().iterator();
        while (oldestFirst.hasNext() && test.test(oldestFirst.next())) {
            oldestFirst.remove();
        }
    }
}
