package dev.eda.consume;

import dev.eda.spi.Stopwatch;
import dev.eda.spi.Workers;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * One partition's events between being fetched and being acknowledged. They finish in any order, and are
 * acknowledged up to the lowest unfinished one. Thread-safe.
 */
final class Window {

    private static final int MAX_EVENTS = 1_000;
    private static final long MAX_BYTES = 1 << 20;

    /** A finished event may wait long for its turn to be acknowledged, so its slot doesn't hold its bytes. */
    static final class Slot {
        private final long position;
        private final int bytes;
        private boolean finished;

        private Slot(long position, int bytes) {
            this.position = position;
            this.bytes = bytes;
        }
    }

    private final Deque<Slot> slots = new ArrayDeque<>();
    private final Runnable wakeConsumer;
    private long unfinishedBytes;
    private int unfinished;
    private int running;
    private long highestBegun = -1;

    /** Nothing above this position begins. */
    private long cutoff = Long.MAX_VALUE;

    private final Stopwatch sinceClosing;
    private boolean consumerWaits;
    private final Stopwatch sinceMoved;

    Window(Workers workers, Runnable wakeConsumer) {
        this.sinceClosing = workers.stopwatch();
        this.sinceMoved = workers.stopwatch();
        this.wakeConsumer = wakeConsumer;
    }

    synchronized Slot add(long position, int bytes) {
        Slot slot = new Slot(position, bytes);
        slots.add(slot);
        unfinished++;
        unfinishedBytes += bytes;
        return slot;
    }

    /** Notes an event that no listener wants. */
    synchronized void skip(long position) {
        Slot slot = new Slot(position, 0);
        slot.finished = true;
        if (!slots.isEmpty() && slots.getLast().finished) {
            slots.removeLast();
        }
        slots.add(slot);
    }

    /** Whether to fetch more. If not, the consumer is woken when half is done. */
    synchronized boolean hasRoom() {
        // Finished slots are small, so one slow event doesn't stop its partition until many have passed it.
        boolean room = unfinished < MAX_EVENTS && unfinishedBytes < MAX_BYTES && slots.size() < 20 * MAX_EVENTS;
        consumerWaits = !room;
        return room && isOpen();
    }

    synchronized boolean isOpen() {
        return cutoff == Long.MAX_VALUE;
    }

    /** Whether nothing more may begin, so that an event that is running has no reason to go on either. */
    synchronized boolean isAbandoned() {
        return cutoff < 0;
    }

    /** Returns whether the event may run; if so, {@link #end} must follow. Null stands for a parked event. */
    synchronized boolean begin(@Nullable Slot slot) {
        if (slot == null ? !isOpen() : slot.position > cutoff) {
            return false;
        }
        highestBegun = Math.max(highestBegun, slot == null ? -1 : slot.position);
        running++;
        return true;
    }

    /** Ends what began, marking the slot finished unless it is null. */
    synchronized void end(@Nullable Slot finished) {
        running--;
        if (finished != null) {
            finished.finished = true;
            unfinished--;
            unfinishedBytes -= finished.bytes;
        }
        boolean halfDone = unfinished <= MAX_EVENTS / 2 && unfinishedBytes <= MAX_BYTES / 2;
        if ((consumerWaits && halfDone) || (!isOpen() && running == 0)) {
            consumerWaits = false;
            wakeConsumer.run();
        }
    }

    /** Removes the finished prefix, and returns its last position, or -1. */
    synchronized long takeFinished() {
        long position = -1;
        while (!slots.isEmpty() && slots.element().finished) {
            position = slots.remove().position;
        }
        if (position >= 0 || slots.isEmpty()) {
            sinceMoved.restart();
        }
        return position;
    }

    /** How long the lowest unfinished event has been that. */
    synchronized Duration waited() {
        return slots.isEmpty() ? Duration.ZERO : sinceMoved.elapsed();
    }

    synchronized boolean isEmpty() {
        return slots.isEmpty();
    }

    /**
     * Winds down, and returns whether that is complete. Events below one that has begun still run, because the
     * finished ones above them would otherwise be delivered twice; but only for as long as the time-out allows.
     */
    synchronized boolean drain(Duration timeout) {
        if (isOpen()) {
            cutoff = highestBegun;
            sinceClosing.restart();
        } else if (hasDrainedLongerThan(timeout)) {
            abandon();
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
}
