package dev.eda.consume;

import dev.eda.workers.EngineClock;
import java.time.Duration;
import java.time.Instant;
import java.util.NavigableSet;
import java.util.TreeSet;

/** When to look for parked events that are due: at the times this instance knows of, and every second as a net. */
final class DueTimes {

    private static final Duration POLL = Duration.ofSeconds(1);
    private static final int MAX_KNOWN = 1_000;

    /** Times are rounded up to this, so that a wave of retries is fetched together. */
    private static final long GRAIN_MILLIS = 10;

    private final EngineClock clock;
    private final Runnable wakeConsumer;
    private final NavigableSet<Long> known = new TreeSet<>();
    private long nextPoll;

    DueTimes(EngineClock clock, Runnable wakeConsumer) {
        this.clock = clock;
        this.wakeConsumer = wakeConsumer;
    }

    synchronized void expect(Instant due) {
        long at = (due.toEpochMilli() + GRAIN_MILLIS - 1) / GRAIN_MILLIS * GRAIN_MILLIS;
        boolean sooner = at < next();
        known.add(at);
        if (known.size() > MAX_KNOWN) {
            known.pollLast();
        }
        if (sooner) {
            wakeConsumer.run();
        }
    }

    void lookNow() {
        expect(Instant.EPOCH);
    }

    /** Whether it is time to look. */
    synchronized boolean takeDue() {
        long now = clock.now().toEpochMilli();
        // A poll that seems far off means that the system's clock was set back.
        if (next() > now && nextPoll - now <= POLL.toMillis()) {
            return false;
        }
        known.headSet(now, true).clear();
        nextPoll = now + POLL.toMillis();
        return true;
    }

    synchronized Duration untilNext() {
        return Duration.ofMillis(Math.max(0, next() - clock.now().toEpochMilli()));
    }

    private long next() {
        return known.isEmpty() ? nextPoll : Math.min(known.first(), nextPoll);
    }
}
