package dev.eda.cqrs;

import dev.eda.NotRetryable;

/** A handler's refusal. Nothing is stored, nothing is retried, and the caller gets the message, wherever it is. */
public class CommandRejectedException extends RuntimeException implements NotRetryable {

    public CommandRejectedException(String reason) {
        super(reason);
    }
}
