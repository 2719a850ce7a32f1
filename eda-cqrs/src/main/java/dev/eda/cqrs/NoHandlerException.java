package dev.eda.cqrs;

/** No application is known to handle a command or a query, so it hasn't been sent. */
public class NoHandlerException extends RuntimeException {

    public NoHandlerException(String message) {
        super(message);
    }
}
