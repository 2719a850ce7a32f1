package dev.eda.publish;

import dev.eda.EventEnvelope;
import dev.eda.EventHeaders;
import dev.eda.EventLoopException;
import dev.eda.spi.CurrentEvent;
import java.util.Map;

/**
 * Counts the events of a chain, and ends one that seems endless.
 *
 * @param max 0 for no limit
 */
record CausationDepth(int max) {

    /** The header for an event that this thread's listener publishes, if it is in one. */
    Map<String, String> next(CurrentEvent current) {
        if (current.events().isEmpty()) {
            return Map.of();
        }
        // A batch counts from its shallowest event, or chains that only share a batch would add up.
        // An operator who replays the end of a chain wants it to go on.
        long depth = 1L
                + (current.isReplay()
                        ? 0
                        : current.events().stream()
                                .mapToInt(CausationDepth::of)
                                .min()
                                .orElseThrow());
        if (max > 0 && depth > max) {
            throw new EventLoopException(max);
        }
        return Map.of(EventHeaders.CAUSATION_DEPTH, Long.toString(depth));
    }

    /** The same for an envelope, which may be delayed, and may have copied its cause's headers. */
    Map<String, String> next(CurrentEvent current, EventEnvelope given) {
        EventEnvelope cause = current.event();
        // In memory, a copy of a delayed event still has that event's time.
        if (given.deliverAt() == null || (cause != null && given.deliverAt().equals(cause.deliverAt()))) {
            return next(current);
        }
        return given.headers().containsKey(EventHeaders.CAUSATION_DEPTH)
                ? Map.of(EventHeaders.CAUSATION_DEPTH, "0")
                : Map.of();
    }

    private static int of(EventEnvelope event) {
        try {
            return Math.max(0, Integer.parseInt(event.headers().getOrDefault(EventHeaders.CAUSATION_DEPTH, "0")));
        } catch (NumberFormatException foreign) {
            return 0;
        }
    }
}
