package dev.eda.jdbc;

import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;

/**
 * A dialect's way to find an instance's sessions on the server, and to end them from another connection. The default
 * methods are for a database that has none.
 */
public interface SessionControl {

    SessionControl NONE = new SessionControl() {};

    /** The number of a session that can't be found. */
    long UNKNOWN = 0;

    /** Gives a session of this instance its number. It is called once for each of the driver's connections. */
    default long identify(Connection connection, int instance) throws SQLException {
        return UNKNOWN;
    }

    /** What goes before a statement, so that the session can be found until its transaction ends. */
    default String mark(int instance, long session) {
        return "";
    }

    /** Tries to make the session one that can be found for as long as it lives, without a {@link #mark} in each transaction. */
    default boolean markForLife(Connection connection, int instance, long session) throws SQLException {
        return false;
    }

    /** The instance's sessions, each with whether the server has worked for it in the last five seconds. */
    default Map<Long, Boolean> find(Statements sql, int instance) {
        return Map.of();
    }

    /** Cancels the session's statement and rolls its transaction back, if it is there and is the instance's. */
    default void end(Statements sql, int instance, long session) {}

    /** Whether the class is part of the driver. */
    default boolean isDriver(String className) {
        return false;
    }

    /** Does what this driver needs before {@link Connection#abort} can release a thread that waits for a silent server. */
    default void beforeAbort(Connection physical) throws IOException {}
}
