package dev.eda;

/** A listener added by {@link EventPublisher#subscribe}. */
public interface Subscription extends AutoCloseable {

    /** The id under which its dead letters are listed. */
    String listenerId();

    /** Removes the listener. A delivery that has begun may still finish. Repeating it is harmless. */
    @Override
    void close();
}
