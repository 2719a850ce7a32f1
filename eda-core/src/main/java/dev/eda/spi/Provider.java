package dev.eda.spi;

import dev.eda.EdaConfigurationException;
import dev.eda.transport.Assignments;
import dev.eda.transport.GroupAdmin;
import dev.eda.transport.Membership;
import dev.eda.transport.Message;
import dev.eda.transport.Partition;
import dev.eda.transport.Receiver;
import dev.eda.transport.Transport;
import dev.eda.workers.Problem;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** A transport, together with the sending that fills it. Thread-safe. */
public interface Provider {

    Transport transport();

    /** Its outbox, or whatever else takes its events. */
    Sending sending();

    /**
     * Starts reading. A new group's starting point is fixed before this returns, or as soon as a broker that is down
     * can be reached.
     *
     * @param wanted may grow; a transport may also deliver more than that
     */
    Receiver open(Membership membership, Supplier<SubscribedDestinations> wanted, Assignments assignments);

    /** A partition of the message's destination; its own, if the transport can tell. */
    Partition partitionOf(Message message);

    /** Whether a new group that took this one's place would repeat events, or leave some of its unread ones behind. */
    boolean hasPastOf(String group);

    /** It may be called again after {@link #stop()}. */
    void start();

    void stop();

    /** Gives its connections back, for good. */
    default void close() {
        stop();
        transport().close();
    }

    List<Problem> problems();

    default GroupAdmin groups() {
        return transport()
                .groupAdmin()
                .orElseThrow(() -> new EdaConfigurationException(
                        "This provider can't administer groups.", "Use the broker's own tools."));
    }

    /** How many events the group has yet to finish, if this instance reads for it. {@code Inspection} has the log's. */
    default OptionalLong lag(String group) {
        return OptionalLong.empty();
    }

    /** What others call the destination when they read or write it. It asks no broker. */
    default String addressOf(String destination) {
        return destination;
    }

    /** The destinations that exist on a broker. Those of the database's log are the {@code Maintenance}'s to list. */
    default Set<String> destinations() {
        return Set.of();
    }

    /** By destination, how many events these groups have yet to read, where they aren't in the database. */
    default Map<String, Long> backlog(Set<String> groups, Predicate<String> destinations) {
        return Map.of();
    }

    /** Sends now, whatever transaction is open, and past the outbox if that can be done. It keeps no order. */
    default void sendAtOnce(Outgoing message) {
        sending().publishTarget().accept(List.of(message));
    }
}
