package dev.eda.deliver;

import dev.eda.listener.Recipient;
import dev.eda.store.ParkedEvent;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** An event that one listener has yet to handle, wherever it waits. One thread uses it at a time. */
public interface PendingEvent {

    Recipient recipient();

    DecodedEvent event();

    ParkedEvent.Status status();

    /** From when a debounce counts. */
    Instant seenAt();

    /** What else must commit with a transactional listener's work, if anything. */
    default @Nullable Runnable withCommit() {
        return null;
    }

    /** The listener is done with it. */
    void handled();

    /** An attempt has failed, and this is what becomes of the event. */
    void failed(ParkedEvent.Status next, Throwable cause);

    void deferred(Outcome.Deferred deferral);
}
