package dev.eda.jdbc.dialect;

import static java.util.Objects.requireNonNull;

import dev.eda.jdbc.Database;
import dev.eda.jdbc.Notifications;
import dev.eda.jdbc.UnpooledConnections;
import dev.eda.workers.Loop;
import dev.eda.workers.Stopwatch;
import dev.eda.workers.Workers;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.function.LongConsumer;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.PGNotification;
import org.springframework.jdbc.support.JdbcUtils;

/**
 * Hears at once that another instance has appended to the log or given up partitions. Its connection is opened
 * beside the pool, so that it takes none from the application.
 */
final class PostgresNotifications implements Notifications, Loop.Job {

    private static final Log log = LogFactory.getLog(PostgresNotifications.class);
    private static final int WAIT_MILLIS = 200;
    private static final Duration CHECK_EVERY = Duration.ofSeconds(10);
    private static final int DEADLINE_SECONDS = 5;

    private final Database database;
    private final LongConsumer onHead;
    private final Runnable onHandOver;
    private final String channel;
    private final Loop loop;

    // Only the loop's thread touches these.
    private final Stopwatch sinceCheck;
    private @Nullable Connection connection;
    private boolean reported;

    PostgresNotifications(Database database, Workers workers, LongConsumer onHead, Runnable onHandOver) {
        this.database = database;
        this.onHead = onHead;
        this.onHandOver = onHandOver;
        this.channel = channelOf(database);
        this.sinceCheck = workers.stopwatch();
        this.loop = workers.loop("eda-notifications", this);
    }

    /**
     * Channels belong to the whole database, where one table name can stand for a log in each of several schemas.
     * Another log's head would move this one's cursors past events that are yet to come.
     */
    static String channelOf(Database database) {
        return "eda_" + database.own().number("select cast(cast(cast('eda_log' as regclass) as oid) as bigint)");
    }

    @Override
    public void start() {
        loop.start();
    }

    @Override
    public void stop() {
        loop.stop(Duration.ofSeconds(1));
    }

    @Override
    public void askOthersToLook() {
        database.own().query("select pg_notify(?, '')", (row, n) -> n, channel);
    }

    @Override
    public Duration round() {
        try {
            if (connection == null && !listen()) {
                finish();
                return Duration.ofDays(1);
            }
            receive(requireNonNull(connection));
            reported = false;
            return Duration.ZERO;
        } catch (SQLException | RuntimeException e) {
            finish();
            if (!reported) {
                reported = true;
                log.info(
                        "Not listening for PostgreSQL's notifications, so other instances' events are found by polling: "
                                + e);
            }
            return Duration.ofSeconds(5);
        }
    }

    /**
     * Returns false if it never can. A pooler is recognized by the process id that it makes up. It would leave the
     * subscription on a server connection, whose later users would pile up notifications that nobody reads.
     */
    private boolean listen() throws SQLException {
        Connection opened = UnpooledConnections.open(database);
        if (opened == null) {
            log.info("EDA can't open a connection with the same settings as this DataSource's, as it can with"
                    + " HikariCP, so other instances' events are found by polling");
            return false;
        }
        connection = opened;
        opened.setNetworkTimeout(Runnable::run, DEADLINE_SECONDS * 1_000);
        // LISTEN takes effect only with a commit.
        opened.setAutoCommit(true);
        try (Statement statement = opened.createStatement()) {
            try (ResultSet server = statement.executeQuery("select pg_backend_pid()")) {
                if (!server.next()
                        || server.getInt(1) != opened.unwrap(PGConnection.class).getBackendPID()) {
                    log.info(
                            "PostgreSQL is behind a connection pooler, so other instances' events are found by polling");
                    return false;
                }
            }
            statement.execute("listen " + channel);
        }
        sinceCheck.restart();
        return true;
    }

    private void receive(Connection open) throws SQLException {
        for (PGNotification notification : open.unwrap(PGConnection.class).getNotifications(WAIT_MILLIS)) {
            if (notification.getParameter().isEmpty()) {
                onHandOver.run();
            } else {
                onHead.accept(Long.parseLong(notification.getParameter()));
            }
        }
        // A connection that a firewall has dropped looks like a quiet one.
        if (sinceCheck.hasReached(CHECK_EVERY)) {
            sinceCheck.restart();
            if (!open.isValid(DEADLINE_SECONDS)) {
                throw new SQLException("The connection is gone");
            }
        }
    }

    @Override
    public void finish() {
        JdbcUtils.closeConnection(connection);
        connection = null;
    }
}
