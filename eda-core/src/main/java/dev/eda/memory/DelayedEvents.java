package dev.eda.memory;

import static java.util.Objects.requireNonNull;

import dev.eda.EventEnvelope;
import dev.eda.spi.Workload;
import dev.eda.workers.EngineClock;
import dev.eda.workers.Loop;
import dev.eda.workers.Workers;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.Consumer;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Holds events in memory until their {@code deliverAt}. Its thread starts with the first of them. */
final class DelayedEvents {

    private static final Log log = LogFactory.getLog(DelayedEvents.class);

    /** Looking again this often catches a system clock that was set forward. */
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(1);

    private record Entry(Instant at, long sequence, EventEnvelope event) {}

    private final Queue<Entry> waiting =
            new PriorityQueue<>(Comparator.comparing(Entry::at).thenComparingLong(Entry::sequence));
    private final EngineClock clock;
    private final Consumer<EventEnvelope> whenDue;
    private final Loop loop;
    private long sequence;
    private boolean held;

    DelayedEvents(Workers workers, Consumer<EventEnvelope> whenDue) {
        this.loop = workers.loop("eda-delayed", this::releaseDue);
        this.clock = workers.clock();
        this.whenDue = whenDue;
        clock.onAdvance(loop::wakeUp);
    }

    synchronized void add(EventEnvelope event) {
        waiting.add(new Entry(requireNonNull(event.deliverAt()), sequence++, event));
        loop.start();
        loop.wakeUp();
    }

    /** While held, events that fall due stay here. */
    synchronized void hold(boolean held) {
        this.held = held;
        loop.wakeUp();
    }

    synchronized int size() {
        return waiting.size();
    }

    synchronized Workload workload() {
        Instant next = held || waiting.isEmpty() ? null : waiting.element().at();
        return new Workload(next != null && !next.isAfter(clock.now()), null, next);
    }

    void close() {
        loop.stop(LONGEST_WAIT);
        if (size() > 0) {
            log.warn(size() + " delayed event(s) are lost, because they were kept in memory");
        }
    }

    private synchronized Duration releaseDue() {
        if (held) {
            return LONGEST_WAIT;
        }
        Instant now = clock.now();
        while (!waiting.isEmpty() && !waiting.element().at().isAfter(now)) {
            whenDue.accept(waiting.remove().event());
        }
        Instant limit = now.plus(LONGEST_WAIT);
        return Duration.between(
                now,
                waiting.isEmpty() || waiting.element().at().isAfter(limit)
                        ? limit
                        : waiting.element().at());
    }
}
