package dev.eda.consume;

import dev.eda.workers.Stopwatch;
import dev.eda.workers.Workers;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One partition's events between being fetched and being acknowledged, with a slot for each listener that wants one.
 * They finish in any order, and are acknowledged up to the lowest unfinished one. Thread-safe.
 */
final class Window {

    private static final int MAX_WAITING = 1_000;
    private static final long MAX_WAITING_BYTES = 1 << 20;

    /** A tenant fills at most a tenth of the window. Its further events don't count, so those of others behind them are fetched. */
    private static final int TENANTS_TO_FILL = 10;

    /** A broker may stop delivering when a little more than this is unacknowledged. */
    private static final int CROWDED = 900;

    /** A finished event may wait long for its turn to be acknowledged, so its slot then holds nothing of it. */
    static final class Slot {
        private final long position;
        private final int bytes;

        /** Null if it has no tenant. */
        private @Nullable Tally tally;

        private boolean counts = true;
        private @Nullable FetchedTask task;
        private boolean waiting = true;
        private boolean finished;

        private Slot(long position, int bytes) {
            this.position = position;
            this.bytes = bytes;
        }
    }

    /** One tenant's waiting slots. */
    private static final class Tally {
        final String tenant;
        int all;
        int counted;
        long countedBytes;

        Tally(String tenant) {
            this.tenant = tenant;
        }
    }

    private final Map<String, Tally> tallies = new HashMap<>();
    private final Runnable wakeConsumer;
    private final Stopwatch sinceClosing;
    private final Stopwatch sinceMoved;
    private Deque<Slot> slots = new ArrayDeque<>();
    private int waiting;
    private int counted;
    private long countedBytes;
    private int unfinished;
    private long unfinishedBytes;
    private int running;
    private long highestBegun = -1;

    /** Nothing above this position begins. */
    private long cutoff = Long.MAX_VALUE;

    private boolean consumerWaits;
    private @Nullable Throwable failure;

    Window(Workers workers, Runnable wakeConsumer) {
        this.sinceClosing = workers.stopwatch();
        this.sinceMoved = workers.stopwatch();
        this.wakeConsumer = wakeConsumer;
    }

    /** Adds a slot, and returns the task that the function makes for it. */
    synchronized <T extends FetchedTask> T add(
            long position, int bytes, @Nullable String tenant, Function<Slot, T> newTask) {
        Slot slot = new Slot(position, bytes);
        T task = newTask.apply(slot);
        slot.task = task;
        slots.add(slot);
        if (tenant != null) {
            Tally tally = tallies.computeIfAbsent(tenant, Tally::new);
            slot.tally = tally;
            slot.counts = tally.counted < MAX_WAITING / TENANTS_TO_FILL
                    && tally.countedBytes < MAX_WAITING_BYTES / TENANTS_TO_FILL;
        }
        count(slot, 1);
        unfinished++;
        unfinishedBytes += bytes;
        return task;
    }

    private void count(Slot slot, int change) {
        int ofCounted = slot.counts ? change : 0;
        waiting += change;
        counted += ofCounted;
        countedBytes += (long) ofCounted * slot.bytes;
        Tally tally = slot.tally;
        if (tally != null) {
            tally.all += change;
            tally.counted += ofCounted;
            tally.countedBytes += (long) ofCounted * slot.bytes;
            if (tally.all == 0) {
                tallies.remove(tally.tenant);
            }
        }
    }

    /** The tenants that have more than a third of the waiting events, and more than count. */
    synchronized Set<String> largeTenants() {
        return tallies.values().stream()
                .filter(tally -> tally.all > tally.counted && 3L * tally.all > waiting)
                .map(tally -> tally.tenant)
                .collect(Collectors.toSet());
    }

    /** Notes an event that no listener wants. */
    synchronized void skip(long position) {
        Slot slot = new Slot(position, 0);
        slot.finished = true;
        slots.add(slot);
    }

    /** Whether to fetch more. If not, the consumer is woken when half is done. */
    synchronized boolean hasRoom() {
        consumerWaits = isFull();
        return !consumerWaits && isOpen();
    }

    private boolean isFull() {
        return counted >= MAX_WAITING || countedBytes >= MAX_WAITING_BYTES;
    }

    /** Whether its unfinished events keep later ones from being fetched, or soon may. */
    synchronized boolean isCrowded() {
        return isFull() || slots.size() >= CROWDED;
    }

    synchronized boolean isOpen() {
        return cutoff == Long.MAX_VALUE;
    }

    /** Whether nothing more may begin. */
    synchronized boolean isAbandoned() {
        return cutoff < 0;
    }

    /** Returns whether the event may run; if so, {@link #end} must follow. Null stands for a parked event. */
    synchronized boolean begin(@Nullable Slot slot) {
        if (slot == null ? !isOpen() : !admit(slot)) {
            return false;
        }
        running++;
        return true;
    }

    private boolean admit(Slot slot) {
        if (slot.position > cutoff) {
            return false;
        }
        highestBegun = Math.max(highestBegun, slot.position);
        return true;
    }

    synchronized void end() {
        if (--running == 0 && !isOpen()) {
            wakeConsumer.run();
        }
    }

    /**
     * Says that the event is on its way to being parked, and so takes up no room. Returns false if it may not be.
     *
     * @param enqueue gives the event its place among the rows. It runs before {@link #waitingTasks} stops listing the
     *     event, since another thread could otherwise park the later events of its key ahead of it.
     */
    synchronized boolean leave(Slot slot, Runnable enqueue) {
        boolean admitted = admit(slot);
        if (admitted) {
            enqueue.run();
            stopWaiting(slot);
        }
        return admitted;
    }

    synchronized void finish(Slot slot) {
        stopWaiting(slot);
        slot.finished = true;
        unfinished--;
        unfinishedBytes -= slot.bytes;
        if (unfinished == 0 && !isOpen()) {
            wakeConsumer.run();
        }
    }

    private void stopWaiting(Slot slot) {
        if (slot.waiting) {
            slot.waiting = false;
            slot.task = null;
            count(slot, -1);
        }
        if (consumerWaits && counted <= MAX_WAITING / 2 && countedBytes <= MAX_WAITING_BYTES / 2) {
            consumerWaits = false;
            wakeConsumer.run();
        }
    }

    /** The tasks that are neither finished nor being parked, oldest first. */
    synchronized List<FetchedTask> waitingTasks() {
        return waiting == 0
                ? List.of()
                : slots.stream().map(slot -> slot.task).filter(Objects::nonNull).toList();
    }

    /** Removes the finished prefix, and returns the last position whose every slot was in it, or -1. */
    synchronized long takeFinished() {
        long position = -1;
        while (!slots.isEmpty() && slots.element().finished) {
            long removed = slots.remove().position;
            if (slots.isEmpty() || slots.element().position != removed) {
                position = removed;
            }
        }
        if (position >= 0 || slots.isEmpty()) {
            sinceMoved.restart();
        }
        if (slots.size() > 4 * unfinished + 20 * MAX_WAITING) {
            compact();
        }
        return position;
    }

    /** Any number of events may pass one that is stuck. Of those in a row, only the last position matters. */
    private void compact() {
        Deque<Slot> kept = new ArrayDeque<>();
        for (Slot slot : slots) {
            if (slot.finished && !kept.isEmpty() && kept.getLast().finished) {
                kept.removeLast();
            }
            kept.add(slot);
        }
        slots = kept;
    }

    /** How long the lowest unfinished event has been that. */
    synchronized Duration waited() {
        return slots.isEmpty() ? Duration.ZERO : sinceMoved.elapsed();
    }

    /** The listener whose unfinished event keeps later ones from being fetched, if there is one. */
    synchronized Optional<String> blocker() {
        return isCrowded()
                ? Optional.ofNullable(slots.element().task)
                        .map(task -> task.recipient().listener().id())
                : Optional.empty();
    }

    synchronized boolean isEmpty() {
        return slots.isEmpty();
    }

    synchronized long bytes() {
        return unfinishedBytes;
    }

    /**
     * Winds down, and returns whether that is complete. Events below one that has begun still run, because the
     * finished ones above them would otherwise be delivered twice.
     */
    synchronized boolean drain() {
        if (isOpen()) {
            cutoff = highestBegun;
            sinceClosing.restart();
        }
        return running == 0 && slots.stream().allMatch(slot -> slot.finished || slot.position > cutoff);
    }

    /** To be asked after {@link #drain}. */
    synchronized boolean hasDrainedLongerThan(Duration limit) {
        return sinceClosing.hasReached(limit);
    }

    /** Lets nothing more begin. */
    synchronized void abandon() {
        if (isOpen()) {
            sinceClosing.restart();
        }
        cutoff = -1;
    }

    /**
     * Says that the engine itself has failed, parking for example. The event is unfinished, so the later ones of its
     * key must not begin, and everything is fetched again by a new receiver.
     */
    synchronized void fail(Throwable cause) {
        if (!isAbandoned()) {
            failure = cause;
            abandon();
            wakeConsumer.run();
        }
    }

    synchronized @Nullable Throwable failure() {
        return failure;
    }
}
