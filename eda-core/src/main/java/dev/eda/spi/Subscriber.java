package dev.eda.spi;

import java.util.List;

/**
 * Listeners that see each key's events in order between them: a bean's, usually.
 *
 * @param lasting whether every instance of this version has it, so that older instances should keep events for it
 */
public record Subscriber(String id, List<Listener> listeners, boolean lasting) {

    /** A debounced listener has an order of its own, or its waiting would hold up the others. */
    public String idFor(Listener listener) {
        return listener.options().flow().debounce() != null ? listener.id() : id;
    }
}
