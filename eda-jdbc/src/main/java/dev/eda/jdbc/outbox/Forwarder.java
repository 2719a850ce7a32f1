package dev.eda.jdbc.outbox;

/** Moves a batch of outbox rows to their provider. Only the relay's thread calls it, but every instance has one. */
public interface Forwarder {

    /**
     * What a call achieved.
     *
     * @param full whether it stopped at a limit, so that more may be waiting
     */
    record Round(int moved, boolean full) {}

    Round forward(int max);

    /** Forgets what it has learnt about the outbox. */
    default void reset() {}
}
