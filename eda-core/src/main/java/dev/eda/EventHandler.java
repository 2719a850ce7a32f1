package dev.eda;

/** Handles the events of a {@link Subscription}. May be called by several threads at once, for different keys. */
@FunctionalInterface
public interface EventHandler {

    /** Returning acknowledges the event. Throwing has it retried, and in the end dead-lettered. */
    void handle(EventEnvelope envelope) throws Exception;
}
