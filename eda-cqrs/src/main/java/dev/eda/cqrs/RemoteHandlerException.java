package dev.eda.cqrs;

/** Another application's query handler failed, or an answer couldn't be sent. That application's log has the cause. */
public class RemoteHandlerException extends RuntimeException {

    public RemoteHandlerException(String message) {
        super(message);
    }
}
