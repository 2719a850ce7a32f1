package dev.eda.spi;

import dev.eda.EventEnvelope;
import org.jspecify.annotations.Nullable;

/** The event that a thread's listener is handling, which becomes the cause of what that listener publishes. */
public final class Handling {

    private static final ThreadLocal<Handling> OF_THREAD = ThreadLocal.withInitial(Handling::new);

    private @Nullable EventEnvelope event;

    private Handling() {}

    public static Handling ofThread() {
        return OF_THREAD.get();
    }

    public @Nullable EventEnvelope event() {
        return event;
    }

    /** Sets the event, and returns the one to put back afterwards. */
    public @Nullable EventEnvelope swap(@Nullable EventEnvelope next) {
        EventEnvelope previous = event;
        event = next;
        return previous;
    }
}
