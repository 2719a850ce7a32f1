package dev.eda.spi.broker;

import dev.eda.EdaConfigurationException;
import dev.eda.spi.Assignments;
import dev.eda.spi.Membership;
import dev.eda.spi.Problem;
import dev.eda.spi.ProviderContext;
import dev.eda.spi.Unsent;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * An adapter for one kind of message broker. It only moves bytes: naming, the wire format, order, retries and dead
 * letters are the engine's. It connects when it is first needed and again after a failure, and any method throws within
 * seconds if the broker can't be reached. Thread-safe.
 */
public interface Broker extends AutoCloseable {

    /**
     * A bean by which a module offers a broker.
     *
     * @param name the value of {@code eda.provider} that selects it
     * @param isConfigured whether the application's properties say where this broker is, so that it may have been in use
     */
    record Factory(String name, boolean isConfigured, Function<ProviderContext, Broker> creator) {}

    /** The most bytes that a message's body may have. */
    long maxBodySize();

    /** Throws if the broker can't be reached. */
    void ping();

    /** The destinations that exist in the namespace. */
    Set<String> destinations();

    /**
     * Makes a topic ready for use, and returns how many partitions it really has, or 0 if it doesn't exist.
     *
     * @param create whether to create it, and to apply its retention
     */
    int prepare(Topic topic, boolean create);

    /** What has to exist for the topic, in words that follow "needs". */
    String requirements(Topic topic);

    /**
     * Gives a group a place in a topic unless it has one, and returns once the topic's events are kept for it.
     *
     * @param atEnd whether a new place is after the events that are already there
     * @throws EdaConfigurationException if something is missing that may not be created
     */
    void join(Topic topic, Membership membership, boolean atEnd);

    /** Whether the group has a place in the topic. A broker that keeps no history needn't know. */
    default boolean hasJoined(Topic topic, String group) {
        return false;
    }

    /** Returns once every packet is confirmed or has failed. Throwing says that none is confirmed. */
    List<Unsent> send(List<OutboundMessage> batch);

    /**
     * Whether a packet that fails is never overtaken by a later one of its key in the same batch. If not, a batch has
     * only one packet of each key.
     */
    boolean keepsOrderInBatch();

    /** Opens a reader that follows nothing yet. It needn't wait for a connection. */
    Reader read(Membership membership, Assignments assignments);

    /** How many of a topic's events the group has yet to acknowledge; 0 if it has no place there. */
    long unread(Topic topic, String group);

    /** Whether some instance is reading any of these topics for the group. */
    boolean isReading(List<Topic> topics, String group);

    /** Nothing if a message is gone once it has been read. */
    Optional<Archive> archive();

    /** Whether the broker itself compacts the topic, so that packets need their {@linkplain OutboundMessage#slot slot}. */
    default boolean compacts(Topic topic) {
        return false;
    }

    /** Moves those places that the group has to the first messages from this time on. Nobody is reading for it. */
    void moveTo(List<Topic> topics, String group, Instant time);

    /** Takes away the group's places, and what is kept only for it. Nobody is reading for it. */
    void retire(List<Topic> topics, String group);

    /** Shows the messages of a {@linkplain Topic.Kind#DEAD_LETTERS shelf}, oldest first, if it exists. */
    void browse(Topic topic, Function<InboundMessage, Verdict> visitor);

    /** What is to become of a message on a shelf. */
    enum Verdict {
        KEEP,
        REMOVE
    }

    /** What is known to be wrong. It doesn't ask the broker. */
    default List<Problem> problems() {
        return List.of();
    }

    @Override
    void close();
}
