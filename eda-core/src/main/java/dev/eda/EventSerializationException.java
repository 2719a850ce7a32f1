package dev.eda;

import org.jspecify.annotations.Nullable;

/** An event can't be written, read or converted. A delivery that fails with this is not retried. */
public class EventSerializationException extends RuntimeException {

    public EventSerializationException(String message) {
        super(message);
    }

    public EventSerializationException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
