package dev.eda.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.DataAccessResourceFailureException;
import org.springframework.jdbc.support.JdbcUtils;
import org.springframework.util.Assert;

/**
 * The key store's own connection. A key is needed while a transaction holds a connection, and has to commit by itself. If that took a
 * second one from the pool, a busy pool would deadlock. So this one is beside the pool where that is possible, and otherwise kept from it.
 */
public final class KeyConnection implements AutoCloseable {

    private static final Log log = LogFactory.getLog(KeyConnection.class);
    private static final int VALIDATION_SECONDS = 2;

    private record Place(@Nullable String catalog, @Nullable String schema) {}

    private final Database database;
    private final Executor cleanThreads;
    private final Place place;
    private final ReentrantLock lock = new ReentrantLock(true);
    private @Nullable Connection connection;
    private boolean closed;

    /** The threads must be in no tenant and no transaction, by which a routing {@code DataSource} would choose another database. */
    public KeyConnection(Database database, Executor cleanThreads) {
        this.database = database;
        this.cleanThreads = cleanThreads;
        this.place = database.onOwnConnection(pooled -> new Place(pooled.getCatalog(), pooled.getSchema()));
    }

    /** Runs one caller's statements at a time. */
    public <T> T use(Function<Statements, T> work) {
        acquire();
        try {
            Assert.state(!closed, "The application has stopped");
            if (connection == null) {
                connection =
                        CompletableFuture.supplyAsync(this::open, cleanThreads).join();
            }
            return work.apply(database.on(connection));
        } catch (RuntimeException e) {
            drop();
            throw e instanceof CompletionException && e.getCause() instanceof RuntimeException cause ? cause : e;
        } finally {
            lock.unlock();
        }
    }

    /** Replaces the connection if the server or the network has dropped it while it was idle. */
    public void validate() {
        acquire();
        try {
            if (connection != null && !connection.isValid(VALIDATION_SECONDS)) {
                drop();
            }
        } catch (SQLException e) {
            drop();
        } finally {
            lock.unlock();
        }
    }

    private void acquire() {
        try {
            if (!lock.tryLock(Deadline.USUAL.toMillis(), TimeUnit.MILLISECONDS)) {
                throw new DataAccessResourceFailureException("The connection for keys stays busy");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new DataAccessResourceFailureException("Interrupted while waiting for the connection for keys", e);
        }
    }

    private Connection open() {
        try {
            Connection beside = UnpooledConnections.open(database);
            return beside != null && reachesTheKeys(beside) ? beside : Route.connect(database.dataSource());
        } catch (SQLException e) {
            throw new DataAccessResourceFailureException("There is no connection for keys", e);
        }
    }

    /** A pool may set a schema or a role on its connections, which its source doesn't. */
    private boolean reachesTheKeys(Connection beside) {
        try {
            if (place.catalog() != null && !place.catalog().equals(beside.getCatalog())) {
                beside.setCatalog(place.catalog());
            }
            if (place.schema() != null && !place.schema().equals(beside.getSchema())) {
                beside.setSchema(place.schema());
            }
            database.on(beside).update("update eda_key set wrapped = wrapped where id = ''");
            return true;
        } catch (SQLException | DataAccessException e) {
            log.debug("A connection beside the pool can't use the keys, so one of the pool's is kept for them", e);
            JdbcUtils.closeConnection(beside);
            return false;
        }
    }

    private void drop() {
        JdbcUtils.closeConnection(connection);
        connection = null;
    }

    @Override
    public void close() {
        lock.lock();
        try {
            closed = true;
            drop();
        } finally {
            lock.unlock();
        }
    }
}
