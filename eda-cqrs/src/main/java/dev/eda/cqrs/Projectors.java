package dev.eda.cqrs;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** This application's projectors. An unknown name is an {@link IllegalArgumentException}. Thread-safe. */
public interface Projectors {

    /**
     * How far a projector has come.
     *
     * @param end the store's last position
     * @param problem why it stands still, if it does
     */
    record Status(
            String name,
            int version,
            long position,
            long end,
            @Nullable String problem) {}

    /** As of the store that the calling thread's tenant uses. */
    List<Status> status();

    /** Calls its {@link ResetHandler}, and has it start again in the background. That is for all tenants, and is refused inside one. */
    void reset(String name);

    /**
     * Waits until it has all events that were committed before this call, in the store that the calling thread's tenant uses.
     *
     * @throws CqrsTimeoutException if the time runs out
     */
    void awaitCaughtUp(String name, Duration timeout);
}
