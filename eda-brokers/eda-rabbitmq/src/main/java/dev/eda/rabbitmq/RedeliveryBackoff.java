package dev.eda.rabbitmq;

import dev.eda.spi.EngineClock;
import dev.eda.spi.Problem;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * Leaves somebody else's queue alone for a while after handing the same messages back again. A quorum queue drops a
 * message at its delivery limit, 20 by default on 4.x, and a reader that fails and reopens would reach that within a
 * minute. Waits that double make it two days. Thread-safe.
 */
final class RedeliveryBackoff {

    /** A restart or a hand-over returns a message too, and is no reason to wait. */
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
