package dev.eda.broker;

import dev.eda.transport.Message;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the events that are sent with the mark {@link OutboundMessage#RESENT}.
 *
 * <p>No broker refuses a relay that has lost its lease. One that was frozen between reading and sending therefore sends
 * its batch whenever it wakes, after any number of newer events. It read that batch while it had the lease, so the
 * batch is among the rows that the next holder sends first. That holder marks them, and a view remembers their ids for
 * long enough to recognize the late copies. Only the relay's thread uses it.
 */
final class ResendMarks {

    /** It is twice a batch, because rows with lower ids may have been committed since the batch was read. */
    private static final int PER_DESTINATION = 2 * BrokerForwarder.MAX_ROWS;

    /** How many events each destination has been sent, or null while none are to be marked. */
    private @Nullable Map<String, Integer> sent;

    /** Says that the last holder of the lease didn't finish. */
    void begin() {
        sent = new HashMap<>();
    }

    void end() {
        sent = null;
    }

    boolean isActive() {
        return sent != null;
    }

    boolean marks(Message message) {
        return sent != null && sent.getOrDefault(message.destination(), 0) < PER_DESTINATION;
    }

    void countSent(Message message) {
        if (sent != null) {
            sent.merge(message.destination(), 1, Integer::sum);
        }
    }
}
