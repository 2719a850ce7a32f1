package dev.eda.schedule;

import dev.eda.workers.EngineClock;
import java.time.Instant;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The lanes, tenants and listeners that wait for a time, soonest first. The scheduler's lock guards it. */
final class Sleepers {

    private record Entry(Instant at, long sequence, Object sleeper) {}

    private final Queue<Entry> entries =
            new PriorityQueue<>(Comparator.comparing(Entry::at).thenComparingLong(Entry::sequence));
    private final EngineClock clock;
    private long count;

    Sleepers(EngineClock clock) {
        this.clock = clock;
    }

    Instant now() {
        return clock.now();
    }

    void add(Instant at, Object sleeper) {
        entries.add(new Entry(at, count++, sleeper));
    }

    void removeAll(Set<?> sleepers) {
        entries.removeIf(entry -> sleepers.contains(entry.sleeper()));
    }

    /** Removes those whose time has come, and hands each to the action with that time. */
    void wake(BiConsumer<Object, Instant> action) {
        Instant now = clock.now();
        while (!entries.isEmpty() && !entries.element().at().isAfter(now)) {
            Entry entry = entries.remove();
            action.accept(entry.sleeper(), entry.at());
        }
    }

    @Nullable
    Instant next() {
        return entries.isEmpty() ? null : entries.element().at();
    }

    boolean sleepsBeyond(@Nullable Object sleeper, Instant time) {
        return entries.stream()
                .anyMatch(entry -> entry.sleeper().equals(sleeper) && entry.at().isAfter(time));
    }
}
