package dev.eda.consume;

import dev.eda.deliver.EventReader;
import dev.eda.listener.Route;
import dev.eda.spi.Received;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** An event between its fetch and its end. It is read only when its turn comes, on the lane's thread. */
record FetchedEvent(
        Windows windows,
        Window window,
        Window.Slot slot,
        Received received,
        Route route,
        EventReader reader,
        Instant receivedAt)
        implements Work.Event {

    @Override
    public Object lane() {
        return received.message().lane();
    }

    @Override
    public boolean isForBatch() {
        return route.batch();
    }

    @Override
    public @Nullable Routed begin() {
        return window.begin(slot)
                ? new Routed(reader.read(received, route.presentType(), receivedAt), route.recipients())
                : null;
    }

    @Override
    public void end(@Nullable Throwable engineFailure) {
        // What an abandoned window hasn't finished is delivered again anyway.
        if (engineFailure != null && !window.isAbandoned()) {
            windows.fail(window, engineFailure);
        }
        window.end(engineFailure == null ? slot : null);
    }
}
