package dev.eda.spi;

import dev.eda.EventEnvelope;
import java.util.function.Function;

/** Runs around the publishing of one event, after the interceptors, and may add headers to it. */
public interface PublishTracer {

    /** OpenTelemetry's names for the two. */
    enum Operation {
        /** The event is handed to its provider or its transaction. */
        SEND,
        /** It is only made ready, to be handed over with others. */
        CREATE
    }

    <T> T trace(EventEnvelope event, Operation operation, Function<EventEnvelope, T> rest);
}
