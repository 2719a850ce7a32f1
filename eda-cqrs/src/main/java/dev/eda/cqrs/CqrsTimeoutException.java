package dev.eda.cqrs;

/** An answer didn't come in time. A command may still be applied. */
public class CqrsTimeoutException extends RuntimeException {

    public CqrsTimeoutException(String message) {
        super(message);
    }
}
