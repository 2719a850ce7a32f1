package dev.eda.spi;

import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** Where a provider's events are read. Matching, order within a partition, retries and parking are the engine's. Thread-safe. */
public interface Transport {

    /**
     * Starts reading. A new group's starting point is fixed before this returns, or as soon as a broker that is down
     * can be reached.
     *
     * @param wanted may grow; a transport may also deliver more than that
     */
    Receiver open(Membership membership, Supplier<Wanted> wanted, Assignments assignments);

    GroupControl groups();

    /** The destinations that exist on a broker. Those of the database's log are the {@link Maintenance}'s to list. */
    default Set<String> destinations() {
        return Set.of();
    }

    /** Nothing if events are gone once they have been read. */
    Optional<History> history();

    /** A partition of the message's destination; its own, if the transport can tell. */
    Partition partitionOf(Message message);
}
