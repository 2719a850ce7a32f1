package dev.eda.spi;

/** A provider that stores events. Thread-safe. */
public interface Provider extends Sending {

    Transport transport();

    /** Gives its connections back, for good. */
    default void close() {}
}
