package dev.eda.spi;

import dev.eda.EventEnvelope;
import dev.eda.ListenerTimeoutException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a thread's listener is doing. Its event becomes the cause of what that listener publishes. */
public final class CurrentEvent {

    private static final ThreadLocal<CurrentEvent> OF_THREAD = ThreadLocal.withInitial(CurrentEvent::new);

    private List<EventEnvelope> events = List.of();
    private boolean replay;
    private volatile @Nullable ListenerTimeoutException timeout;
    private volatile @Nullable Runnable abort;

    private CurrentEvent() {}

    public static CurrentEvent ofThread() {
        return OF_THREAD.get();
    }

    /** Null in a batch too, since no one event of it is the cause. */
    public @Nullable EventEnvelope event() {
        return events.size() == 1 ? events.get(0) : null;
    }

    /** Empty outside a listener. */
    public List<EventEnvelope> events() {
        return events;
    }

    public boolean isReplay() {
        return replay;
    }

    public void set(List<EventEnvelope> handled, boolean isReplay) {
        events = handled;
        replay = isReplay;
    }

    /** Another thread sets this when the attempt has run out of time. */
    public void setTimeout(@Nullable ListenerTimeoutException failure) {
        timeout = failure;
    }

    /** To be called before a commit, so that an attempt which has ignored its interrupt has no effect. */
    public void throwIfTimedOut() {
        ListenerTimeoutException failure = timeout;
        if (failure != null) {
            throw failure;
        }
    }

    /** Sets how another thread can end the attempt's transaction, if an interrupt doesn't end the attempt. */
    public void setAbort(@Nullable Runnable action) {
        abort = action;
    }

    public @Nullable Runnable abort() {
        return abort;
    }
}
