package dev.eda.spi;

import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;

/**
 * Carries messages: the database's log, or an adapter for a message broker. It only moves bytes, and leaves names, the
 * wire format, order and retries to the engine. It connects when it is first needed and again after a failure. Any
 * method, here or of an optional ability, throws within seconds if the server can't be reached. Thread-safe.
 */
public interface Transport extends AutoCloseable {

    Capabilities capabilities();

    /** Returns once every message is confirmed or has failed. If it throws, no message counts as confirmed. */
    List<SendFailure> send(List<OutboundMessage> batch);

    /** Opens a receiver. It needn't wait for a connection. */
    Receiver open(ReceiverSpec spec, Assignments assignments);

    @Override
    void close();

    /** Without this ability, every topic is taken to exist as it is configured. */
    default Optional<Provisioning> provisioning() {
        return Optional.empty();
    }

    /** Without this ability, a group can't be retired or reset. */
    default Optional<GroupAdmin> groupAdmin() {
        return Optional.empty();
    }

    /** A broker that deletes a message once it has been read doesn't have this ability. */
    default Optional<History> history() {
        return Optional.empty();
    }

    /** Without this ability, an application needs a database for its dead letters. */
    default Optional<DeadLetterStorage> deadLetterStorage() {
        return Optional.empty();
    }

    /** Throws if the broker can't be reached. The engine calls it every few seconds, for the health indicator. */
    default void ping() {}

    /** Returns what is already known to be wrong, without asking the broker. */
    default List<Problem> problems() {
        return List.of();
    }

    /**
     * A bean by which a module offers a transport.
     *
     * @param name the value of {@code eda.provider} that selects it
     * @param isConfigured whether the application's properties say where its server is, so that it may have been in use
     */
    record Factory(String name, boolean isConfigured, BiFunction<TransportContext, TopicResolver, Transport> creator) {}
}
