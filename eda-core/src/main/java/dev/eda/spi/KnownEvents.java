package dev.eda.spi;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Events that the application expects, against which the spelling of its listeners and of an erasure is checked.
 *
 * @param types null if the destination may carry any
 */
public record KnownEvents(String destination, @Nullable EventPattern types) {

    /** A bean by which a module names the events that it publishes without an event class. */
    @FunctionalInterface
    public interface Source {
        List<KnownEvents> knownEvents();
    }
}
