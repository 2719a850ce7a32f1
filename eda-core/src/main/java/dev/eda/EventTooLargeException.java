package dev.eda;

/** An event is larger than {@code eda.max-event-size}, or than its provider can carry. */
public class EventTooLargeException extends IllegalArgumentException {

    public EventTooLargeException(String message) {
        super(message);
    }
}
