package dev.eda.cqrs;

/** A stream wasn't at the version that an {@link EventStore#append} expected. */
public class VersionConflictException extends RuntimeException {

    public VersionConflictException(long expected, long actual) {
        super("The stream is at version " + actual + ", and not at " + expected);
    }
}
