package dev.eda.spi;

import dev.eda.EventEnvelope;
import org.jspecify.annotations.Nullable;

/** The event that a thread's listener is handling, which becomes the cause of what that listener publishes. */
public final class CurrentEvent {

    private static final ThreadLocal<CurrentEvent> OF_THREAD = ThreadLocal.withInitial(CurrentEvent::new);

    private @Nullable EventEnvelope event;

    private CurrentEvent() {}

    public static CurrentEvent ofThread() {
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
