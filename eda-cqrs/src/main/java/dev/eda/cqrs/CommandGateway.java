package dev.eda.cqrs;

import java.time.Duration;
import java.util.List;

/**
 * Sends commands. A handler in this application is called at once, in the caller's transaction if there is one, and
 * what it throws reaches the caller. Without any handler, both methods throw {@link NoHandlerException}. Thread-safe.
 */
public interface CommandGateway {

    /**
     * Has the command handled if and only if the caller's transaction commits. It doesn't wait for another application,
     * whose rejection becomes a {@link CommandRejected} event.
     */
    void send(Object command);

    /** Waits for up to {@code eda.cqrs.timeout}. */
    List<StoredEvent> sendAndWait(Object command);

    /**
     * Returns the events that the command has led to.
     *
     * @throws CommandRejectedException if its handler refuses it
     * @throws CqrsTimeoutException if another application doesn't answer in time
     * @throws IllegalStateException if it is for another application and a transaction is open
     */
    List<StoredEvent> sendAndWait(Object command, Duration timeout);
}
