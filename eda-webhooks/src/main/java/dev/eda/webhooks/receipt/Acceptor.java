package dev.eda.webhooks.receipt;

import dev.eda.spi.Outgoing;
import java.util.List;

/** Publishes the events that it has no receipt for. Thread-safe. */
public interface Acceptor {

    /**
     * An event that is ready for its publish target.
     *
     * @param receipts it is a duplicate if any of these is known
     */
    record Candidate(Outgoing event, List<String> receipts) {}

    /**
     * Returns, for each candidate, whether it was new. By then none can be lost by a restart, whoever published it.
     * After an exception, those that weren't published can be sent again.
     */
    List<Boolean> acceptOnce(List<Candidate> candidates);

    /** Whether an event and its receipt are stored in one step. */
    boolean isAtomic();
}
