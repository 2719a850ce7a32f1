package dev.eda.spi;

import java.util.Optional;
import java.util.OptionalLong;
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
    Receiver open(Membership membership, Supplier<SubscribedDestinations> wanted, Assignments assignments);

    GroupAdmin groups();

    /** How many events the group has yet to finish, if this instance reads for it. {@link Inspection} has the log's. */
    default OptionalLong lag(String group) {
        return OptionalLong.empty();
    }

    /** The destinations that exist on a broker. Those of the database's log are the {@link Maintenance}'s to list. */
    default Set<String> destinations() {
        return Set.of();
    }

    /** Nothing if events are gone once they have been read. */
    Optional<History> history();

    /** A partition of the message's destination; its own, if the transport can tell. */
    Partition partitionOf(Message message);
}
