package dev.eda.state;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** This instance's own copy of the entities that some destinations' events describe. With a {@code TenantContext}, a thread sees only the entities of its own tenant, or of none. Thread-safe. */
public interface StateView<T> {

    String name();

    /**
     * The entity whose events have this partition key. A view that has stopped answers as of the event before.
     *
     * @throws StateUnavailableException before the application has started
     */
    Optional<T> find(String id);

    long size();

    /** As {@link StateRepository#page}. */
    List<Map.Entry<String, T>> page(@Nullable String after, int limit);

    /** As {@link StateRepository#stream}. */
    Stream<Map.Entry<String, T>> stream();

    /**
     * Waits until the view has all that was committed before this call, this application's unsent events included.
     *
     * @throws StateUnavailableException if the time runs out, or the view has stopped
     */
    void awaitCaughtUp(Duration timeout);
}
