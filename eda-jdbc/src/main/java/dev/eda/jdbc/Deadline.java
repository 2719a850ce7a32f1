package dev.eda.jdbc;

import static java.util.Objects.requireNonNull;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import org.springframework.jdbc.core.ConnectionCallback;

/**
 * How long a connection waits for its server's next bytes. A driver closes a connection that misses it, and the pool
 * then replaces that. Setting it costs no round trip, and closing it puts the application's own value back.
 */
record Deadline(Connection connection, int previousMillis) implements AutoCloseable {

    /** Longer than a frozen instance can keep a lock, and short enough to recover from a failover in 30 seconds. */
    static final Duration USUAL = Duration.ofSeconds(15);

    static final Duration SLOW = Duration.ofHours(1);

    static Deadline set(Connection connection, Duration limit) throws SQLException {
        Deadline deadline = new Deadline(connection, connection.getNetworkTimeout());
        connection.setNetworkTimeout(Runnable::run, (int) limit.toMillis());
        return deadline;
    }

    static <T> T within(Duration limit, Connection connection, ConnectionCallback<T> work) throws SQLException {
        Deadline deadline = set(connection, limit);
        try (deadline) {
            return requireNonNull(work.doInConnection(connection));
        }
    }

    @Override
    public void close() {
        try {
            connection.setNetworkTimeout(Runnable::run, previousMillis);
        } catch (SQLException closed) {
            // Nobody will use this connection again, and the work's own outcome must not be hidden.
        }
    }
}
