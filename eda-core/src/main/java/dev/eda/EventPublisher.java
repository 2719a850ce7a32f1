package dev.eda;

import java.util.Collection;
import java.util.Map;

/**
 * Puts events on the bus. Safe for use by many threads.
 *
 * <p><b>In a transaction</b>, {@code publish} checks the event and returns. The event is delivered if and only if
 * the transaction commits, on another thread; rolling back to a savepoint withdraws what was published since.
 * In a read-only transaction it throws.
 *
 * <p><b>Outside a transaction</b>, and from a callback that runs after one, {@code publish} returns once the
 * provider has accepted the event. On {@code memory}, every listener has by then run on the caller's thread, unless
 * the caller is itself a listener, the application is still starting, or an earlier event of the same key stays in the
 * background for five more seconds; the event then follows that one.
 *
 * <p>A listener's failure doesn't reach the publisher: it is retried, and then becomes a dead letter. An event
 * that is refused is never delivered, and {@code publish} throws {@link IllegalArgumentException} for a bad name
 * or key and {@link EventTooLargeException} for a size, {@link EventSerializationException} for a payload that wouldn't arrive as it is, and {@link
 * EventPublishException} when the provider or the transaction can't take it.
 */
public interface EventPublisher {

    /** Publishes an instance of a class that carries {@link EdaEvent}, or an envelope. */
    void publish(Object event);

    /** Publishes a payload: a map, an object that Jackson writes as a JSON object, or one that a {@link PayloadCodec} supports. */
    default void publish(String destination, String eventType, Object payload) {
        publish(destination, eventType, payload, Map.of());
    }

    /** Publishes a payload with headers. */
    void publish(String destination, String eventType, Object payload, Map<String, String> headers);

    /** Publishes an envelope. Sender, correlation and causation headers are added where it has none. */
    void publish(EventEnvelope envelope);

    /**
     * Publishes envelopes and {@link EdaEvent} instances in iteration order. All are checked before any is
     * accepted, and those for one provider are accepted together.
     */
    void publishAll(Collection<?> events);

    /**
     * Adds a listener to this instance's default group, with the same threads, retries and dead letters as an
     * {@link EdaListener} method. It hears what this instance consumes until it is closed.
     *
     * @param pattern an {@code fnmatch} pattern over event types
     */
    Subscription subscribe(String pattern, EventHandler handler);

    /** Starts delivery. The application context does this; repeating it is harmless. */
    void start();

    /**
     * Stops delivery, and waits for running listeners. Until the next start, a durable provider still stores
     * events, and {@code memory} and {@code executor} refuse them.
     */
    void stop();
}
