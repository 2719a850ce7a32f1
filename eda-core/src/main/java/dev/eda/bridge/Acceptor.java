package dev.eda.bridge;

import dev.eda.spi.Monitor;
import dev.eda.spi.Outgoing;
import java.util.List;
import java.util.stream.IntStream;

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

    /** The same, and tells the monitor of those that were new. */
    default List<Boolean> acceptOnce(List<Candidate> candidates, Monitor monitor) {
        List<Boolean> fresh = acceptOnce(candidates);
        IntStream.range(0, candidates.size())
                .filter(fresh::get)
                .forEach(
                        index -> monitor.published(candidates.get(index).event().envelope()));
        return fresh;
    }

    /** Whether an event and its receipt are stored in one step. */
    boolean isAtomic();
}
