package dev.eda.cqrs;

import java.time.Duration;
import java.time.Instant;

/** What a saga's handler can do. All of it takes effect with the commit of the saga's state. */
public interface SagaContext {

    /** Sends a command over the bus, even to a handler here. A rejection comes back to a {@link RejectionHandler}. */
    void send(Object command);

    /** Has the events with that value in that property come to this saga too. */
    void associate(String property, Object value);

    void dissociate(String property, Object value);

    /** Sets the deadline of that name, in place of any earlier one. */
    void schedule(String deadline, Duration after);

    void cancel(String deadline);

    /** Deletes the saga. Its later events, deadlines and rejections are ignored. */
    void end();

    /** The time by which deadlines fall due, which a test can move. */
    Instant now();
}
