package dev.eda.state;

import org.jspecify.annotations.Nullable;

/** A view or a journal isn't whole yet, is behind, or has stopped. */
public class StateUnavailableException extends RuntimeException {

    public StateUnavailableException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
