package dev.eda.schedule;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One listener's slots, and the tenants that take turns in them. The scheduler's lock guards it. */
final class ListenerQueue {

    private static final Duration STUCK_AFTER = Duration.ofSeconds(1);

    final String listenerId;
    private final Sleepers sleepers;
    private final long maxRunningBytes;
    private final TenantQueue withoutTenant = new TenantQueue(this, null);

    /** Only those that have tasks. */
    private final Map<String, TenantQueue> tenants = new HashMap<>();

    private final Deque<TenantQueue> turns = new ArrayDeque<>();
    private int tenantsRunning;
    private long runningBytes;
    int tasks;
    int running;
    int shares;
    long finished;

    /** Whether it is in line for a turn. */
    boolean scheduled;

    /** Nothing starts before this time. */
    @Nullable
    Instant throttledUntil;

    ListenerQueue(String listenerId, Sleepers sleepers, long maxRunningBytes) {
        this.listenerId = listenerId;
        this.sleepers = sleepers;
        this.maxRunningBytes = maxRunningBytes;
    }

    /** Counts a task, and returns the queue for its lane. */
    TenantQueue add(Task task) {
        String tenant = task.tenant();
        TenantQueue queue =
                tenant == null ? withoutTenant : tenants.computeIfAbsent(tenant, name -> new TenantQueue(this, name));
        tasks++;
        queue.tasks++;
        return queue;
    }

    void remove(TenantQueue queue) {
        tasks--;
        if (--queue.tasks == 0 && queue.tenant != null) {
            tenants.remove(queue.tenant);
        }
    }

    /** To be called whenever the tenant may have become able to start a run. */
    void line(TenantQueue queue) {
        if (!queue.scheduled && !queue.runnable.isEmpty()) {
            queue.scheduled = true;
            turns.add(queue);
        }
    }

    /** Under a rate that lets every second attempt through, a tenant that lost its place each time would never run. */
    void lineFirst(TenantQueue queue) {
        if (queue.scheduled) {
            turns.removeLastOccurrence(queue);
        }
        queue.scheduled = true;
        turns.addFirst(queue);
    }

    /** How many of the slots a tenant can expect, while the others that are in line take theirs. */
    int slotsForEachTenant(Slots slots) {
        return Math.max(1, slots.concurrency() / turns.size());
    }

    /** The first tenant in line that could start a run, if the shares allow that. */
    @Nullable
    TenantQueue next() {
        return first(false);
    }

    /** The same among those that hold no share. */
    @Nullable
    TenantQueue firstThatMayTakeSpareShare() {
        return tenantsRunning < shares ? first(true) : null;
    }

    private @Nullable TenantQueue first(boolean onlyIfNotRunning) {
        if (throttledUntil != null) {
            return null;
        }
        for (Iterator<TenantQueue> waiting = turns.iterator(); waiting.hasNext(); ) {
            TenantQueue queue = waiting.next();
            Task head = queue.runnable.isEmpty() || queue.throttledUntil != null ? null : queue.next();
            if (head != null && !hasRoomFor(head)) {
                return null;
            }
            if (head == null || queue.hasAllItsSlots() || !hasGathered(queue, head)) {
                queue.scheduled = false;
                waiting.remove();
            } else if (onlyIfNotRunning ? queue.running == 0 : !wouldTakeLastSlot(queue, head.slots)) {
                return queue;
            }
        }
        return null;
    }

    private boolean hasRoomFor(Task task) {
        return running < task.slots.concurrency() && (running == 0 || runningBytes + task.bytes <= maxRunningBytes);
    }

    /**
     * A tenant whose attempts hang must not be able to take every slot. A listener that limits its tenants expects many of
     * them to hang, so it keeps a quarter of its slots for those that have none.
     */
    private boolean wouldTakeLastSlot(TenantQueue queue, Slots slots) {
        int kept = slots.tenantLimits() == null ? 1 : Math.max(1, slots.concurrency() / 4);
        return queue.tenant != null && queue.running > 0 && running >= slots.concurrency() - kept;
    }

    private boolean hasGathered(TenantQueue queue, Task head) {
        Slots slots = head.slots;
        if (slots.maxWait().isZero()
                || head.hasWaitedForBatch
                || queue.tasks >= slots.maxBatch() * (queue.running + 1L)) {
            return true;
        }
        if (queue.gatherUntil == null) {
            queue.gatherUntil = sleepers.now().plus(slots.maxWait());
            sleepers.add(queue.gatherUntil, queue);
        }
        return !queue.gatherUntil.isAfter(sleepers.now());
    }

    /** Whether the tenant would be shut out by others of this listener, if it couldn't take one of the spare shares. */
    boolean needsSpareShare(TenantQueue queue) {
        return shares == 0 || (queue.running == 0 && tenantsRunning < shares);
    }

    /** The tenant goes to the end of the line. */
    void started(TenantQueue queue, long bytes) {
        turns.remove(queue);
        queue.scheduled = false;
        queue.stillSince = null;
        running++;
        runningBytes += bytes;
        if (queue.running++ == 0) {
            tenantsRunning++;
        }
        if (queue.runnable.isEmpty()) {
            queue.gatherUntil = null;
        }
        line(queue);
    }

    void ended(TenantQueue queue, long bytes) {
        queue.stillSince = null;
        running--;
        runningBytes -= bytes;
        if (--queue.running == 0) {
            tenantsRunning--;
        }
    }

    Stream<TenantQueue> queues() {
        return Stream.concat(Stream.of(withoutTenant), tenants.values().stream());
    }

    Scheduler.Load load() {
        Instant now = sleepers.now();
        Set<String> heldUp = new HashSet<>();
        tenants.forEach((tenant, queue) -> {
            queue.stillSince = requireNonNullElse(queue.stillSince, now);
            if (queue.throttledUntil != null
                    || queue.isSlowAndWaiting()
                    || (queue.running > 0 && queue.stillSince.plus(STUCK_AFTER).isBefore(now))) {
                heldUp.add(tenant);
            }
        });
        return new Scheduler.Load(
                tasks, running, queues().anyMatch(queue -> !queue.runnable.isEmpty()), finished, heldUp);
    }
}
