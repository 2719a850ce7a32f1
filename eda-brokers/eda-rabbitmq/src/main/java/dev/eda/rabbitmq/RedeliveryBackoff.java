package dev.eda.rabbitmq;

import dev.eda.workers.EngineClock;
import dev.eda.workers.Problem;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * Stops reading a foreign queue for a while when the same messages keep being returned to it. A quorum queue drops a
 * message at its delivery limit, 20 by default on 4.x, and a receiver that fails and reopens would reach that within a
 * minute. With waits that double, it takes two days. Thread-safe.
 */
final class RedeliveryBackoff {

    /** This many returns cause no wait, since a restart or a rebalance also returns messages to the queue. */
    private static final int FREE_RETURNS = 2;

    private static final int MOST_DOUBLINGS = 16;

    private final EngineClock clock;
    private final Map<String, Instant> ends = new ConcurrentHashMap<>();

    RedeliveryBackoff(EngineClock clock) {
        this.clock = clock;
    }

    void returned(String queue, long earlierReturns) {
        if (earlierReturns >= FREE_RETURNS) {
            ends.put(queue, clock.now().plusSeconds(1L << Math.min(earlierReturns - FREE_RETURNS, MOST_DOUBLINGS)));
        }
    }

    boolean isBackingOff(String queue) {
        return clock.now().isBefore(ends.getOrDefault(queue, Instant.MIN));
    }

    Stream<Problem> problems() {
        return ends.keySet().stream()
                .filter(this::isBackingOff)
                .map(queue -> Problem.failure("The queue " + queue + " isn't read until " + ends.get(queue)
                        + " or a restart, since its messages keep being handed back and may reach a delivery limit"));
    }
}
