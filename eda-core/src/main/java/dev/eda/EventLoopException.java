package dev.eda;

/**
 * Thrown by {@code publish} in a listener whose event ends a chain of {@code eda.max-causation-depth} events, each
 * published by a listener of the one before. That event becomes a dead letter.
 */
public final class EventLoopException extends EventPublishException implements NotRetryable {

    private static final long serialVersionUID = 1;

    public EventLoopException(int maxDepth) {
        super(
                "Listeners have published " + maxDepth
                        + " events in a chain, each caused by the one before, which looks like an endless loop. If it isn't, raise eda.max-causation-depth, or publish with a deliverAt, which starts the count again.");
    }
}
