package dev.eda.spi;

import java.time.Instant;
import java.util.OptionalLong;

/** What an operator can do to a group's place on a transport. */
public interface GroupControl {

    /** Whether some instance is reading for the group. */
    boolean isReading(String group);

    /** Moves a group that nobody reads for to the first events that arrived at or after this time. */
    void moveTo(String group, Instant time);

    /** Puts a group that nobody reads for where another one is, and returns false if the transport can't. */
    default boolean copy(String from, String to) {
        return false;
    }

    /** Stops keeping events for a group that nobody reads for. */
    void retire(String group);

    /** How many events the group has yet to finish, if this instance reads for it. */
    OptionalLong lag(String group);
}
