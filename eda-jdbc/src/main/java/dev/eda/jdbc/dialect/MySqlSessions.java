package dev.eda.jdbc.dialect;

import dev.eda.jdbc.SessionControl;
import dev.eda.jdbc.Statements;
import java.io.IOException;
import java.net.Socket;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import org.springframework.beans.PropertyAccessor;
import org.springframework.beans.PropertyAccessorFactory;

/**
 * Marks a session with a named lock, which it keeps for life, since no lock by name ends with a transaction. A user
 * needs no privilege to see and to end its own sessions.
 */
final class MySqlSessions implements SessionControl {

    private static final String MARKED =
            " from information_schema.processlist where is_used_lock(concat('eda ', ?, ' ', id)) = id";

    /** A restarted server hands out the same ids again, so the client's address and port go into a session's number too. */
    private static final String NUMBER = "crc32(concat(id, ' ', host)) + 1";

    @Override
    public long identify(Connection connection, int instance) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(
                        "select if(get_lock(concat('eda " + instance + " ', id), 0), " + NUMBER + ", " + UNKNOWN
                                + ") from information_schema.processlist where id = connection_id()")) {
            row.next();
            return row.getLong(1);
        } catch (SQLException e) {
            if (connection.isClosed()) {
                throw e;
            }
            // A cluster may refuse named locks, and everything else works without the mark.
            return UNKNOWN;
        }
    }

    @Override
    public Map<Long, Boolean> find(Statements sql, int instance) {
        return sql.map(
                "select " + NUMBER + ", command <> 'Sleep' or time < 5" + MARKED,
                (row, n) -> Map.entry(row.getLong(1), row.getBoolean(2)),
                instance);
    }

    @Override
    public void end(Statements sql, int instance, long session) {
        for (long id : sql.longs("select id" + MARKED + " and " + NUMBER + " = ?", instance, session)) {
            sql.withPrelude(usual -> "").update("kill " + id);
        }
    }

    @Override
    public boolean isDriver(String className) {
        return className.startsWith("org.mariadb.") || className.startsWith("com.mysql.");
    }

    /** MariaDB's driver reads from its socket before it closes it, and would wait behind the very thread that is stuck. */
    @Override
    public void beforeAbort(Connection physical) throws IOException {
        PropertyAccessor fields = PropertyAccessorFactory.forDirectFieldAccess(physical);
        for (String path : List.of("client.socket", "client.currentClient.socket")) {
            if (fields.isReadableProperty(path) && fields.getPropertyValue(path) instanceof Socket socket) {
                socket.close();
            }
        }
    }
}
