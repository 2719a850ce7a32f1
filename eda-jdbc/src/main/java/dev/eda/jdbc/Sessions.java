package dev.eda.jdbc;

import java.io.IOException;
import java.net.SocketTimeoutException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.jdbc.BadSqlGrammarException;
import org.springframework.jdbc.UncategorizedSQLException;
import org.springframework.jdbc.core.ConnectionCallback;
import org.springframework.jdbc.datasource.DataSourceUtils;

/**
 * This instance's sessions that may hold locks, or that may rightly wait for longer than {@link Deadline#USUAL}.
 * Closing a silent connection tells its server nothing, so such a session is also ended from another. Thread-safe.
 */
public final class Sessions {

    private static final Log log = LogFactory.getLog(Sessions.class);

    /** At so many looks in a row, a thread has to wait for a server that isn't working for it. */
    private static final int LOOKS_UNTIL_SILENT = 3;

    /** One thread's use of a connection. It must be closed before the connection goes back to the pool. */
    final class Use implements AutoCloseable {

        private final Connection handle;
        private final Connection physical;
        private final long number;
        private final Thread thread = Thread.currentThread();
        private final AtomicInteger looksInDriver = new AtomicInteger();
        private final AtomicInteger looksUnserved = new AtomicInteger();

        /** Whether the thread may run the application's code, which may wait for another connection than this. */
        volatile boolean inApplication;

        private Use(Connection connection) throws SQLException {
            this.handle = DataSourceUtils.getTargetConnection(connection);
            this.physical = handle.unwrap(Connection.class);
            this.number = sessionOf(handle).number;
        }

        /** The lock keeps the connection from going back to the pool before it is closed for good. */
        synchronized void abort() {
            try {
                if (uses.contains(this) && !handle.isClosed()) {
                    abandon(number);
                    control.beforeAbort(physical);
                    handle.abort(Runnable::run);
                }
            } catch (SQLException | IOException e) {
                log.warn("Couldn't abort a connection", e);
            }
        }

        @Override
        public synchronized void close() {
            try {
                if (uses.remove(this) && physical.isClosed()) {
                    abandon(number);
                }
            } catch (SQLException e) {
                log.debug("Couldn't tell whether a connection is closed", e);
            }
        }

        private boolean staysInDriver() {
            boolean inDriver =
                    Arrays.stream(thread.getStackTrace()).anyMatch(frame -> control.isDriver(frame.getClassName()));
            if (!inDriver) {
                looksUnserved.set(0);
            }
            return looksInDriver.updateAndGet(looks -> inDriver ? looks + 1 : 0) > 1;
        }
    }

    /** One of the driver's connections. Only the thread that has the connection changes it. */
    private static final class Session {
        final long number;
        volatile @Nullable Boolean markedForLife;

        Session(long number) {
            this.number = number;
        }
    }

    private final SessionControl control;
    private final int instance;
    private final Map<Connection, Session> known = Collections.synchronizedMap(new WeakHashMap<>());
    private final Set<Use> uses = ConcurrentHashMap.newKeySet();
    private final Set<Long> abandoned = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean silenceSeen = new AtomicBoolean();
    private volatile Runnable onTrouble = () -> {};

    Sessions(SessionControl control, int instance) {
        this.instance = instance;
        this.control = control;
    }

    /** The number by which other instances find these sessions. */
    public int instance() {
        return instance;
    }

    /** The action runs when a connection has been given up. */
    public void onTrouble(Runnable action) {
        onTrouble = action;
    }

    /** Whether a connection has turned out to be silent since this was last asked. */
    public boolean takeSilence() {
        return silenceSeen.getAndSet(false);
    }

    /** Ends on the server what has been given up here. */
    public void endAbandoned(Statements sql) {
        for (long number : List.copyOf(abandoned)) {
            end(sql, instance, number);
            abandoned.remove(number);
        }
    }

    /** Ends another instance's sessions, and returns how many it has. */
    public int endAllOf(Statements sql, int other) {
        Set<Long> found = control.find(sql, other).keySet();
        found.forEach(number -> end(sql, other, number));
        return found.size();
    }

    private void end(Statements sql, int owner, long number) {
        try {
            control.end(sql, owner, number);
        } catch (BadSqlGrammarException | UncategorizedSQLException e) {
            log.info("The database refused to end a session: "
                    + e.getMostSpecificCause().getMessage());
        }
    }

    /**
     * Aborts the connections whose threads wait for a server that isn't working for them. To be called every few seconds.
     *
     * @param othersAreSilent without this sign, a listener whose session is idle is taken to wait for another connection
     */
    public void abortSilent(Statements sql, boolean othersAreSilent, Executor executor) {
        List<Use> waiting = uses.stream().filter(Use::staysInDriver).toList();
        Map<Long, Boolean> served = waiting.isEmpty() ? Map.of() : control.find(sql, instance);
        for (Use use : waiting) {
            Boolean isServed = served.get(use.number);
            boolean unserved = isServed == null || (!isServed && (othersAreSilent || !use.inApplication));
            if (use.looksUnserved.updateAndGet(looks -> unserved ? looks + 1 : 0) == LOOKS_UNTIL_SILENT) {
                log.warn("The connection that " + use.thread.getName() + " waits for has gone silent, and is closed");
                silenceSeen.set(true);
                executor.execute(use::abort);
            }
        }
    }

    /** The connection's next statement has to have the {@link #mark}. */
    Use use(Connection connection, boolean inApplication) throws SQLException {
        Use use = new Use(connection);
        use.inApplication = inApplication;
        if (use.number != SessionControl.UNKNOWN) {
            uses.add(use);
        }
        return use;
    }

    String mark(Connection connection) throws SQLException {
        Session session = sessionOf(connection);
        return Boolean.TRUE.equals(session.markedForLife) ? "" : control.mark(instance, session.number);
    }

    /** Returns whether the session's transactions need no {@link #mark}. That costs one statement for each session. */
    public boolean markForLife(Connection connection) throws SQLException {
        Session session = sessionOf(connection);
        Boolean marked = session.markedForLife;
        if (marked == null) {
            marked = withinDeadline(connection, timed -> control.markForLife(timed, instance, session.number));
            session.markedForLife = marked;
        }
        return marked;
    }

    <T> T withinDeadline(Connection connection, ConnectionCallback<T> work) throws SQLException {
        try {
            return Deadline.within(Deadline.USUAL, connection, work);
        } catch (SQLException | RuntimeException e) {
            if (NestedExceptionUtils.getMostSpecificCause(e) instanceof SocketTimeoutException) {
                silenceSeen.set(true);
                onTrouble.run();
            }
            throw e;
        }
    }

    <T> T slowly(Connection connection, ConnectionCallback<T> work) throws SQLException {
        Use use = use(connection, false);
        try (use) {
            return Deadline.within(Deadline.SLOW, connection, work);
        }
    }

    private Session sessionOf(Connection connection) throws SQLException {
        Connection physical = DataSourceUtils.getTargetConnection(connection).unwrap(Connection.class);
        Session session = known.get(physical);
        if (session == null) {
            session = new Session(withinDeadline(connection, timed -> control.identify(timed, instance)));
            known.put(physical, session);
        }
        return session;
    }

    private void abandon(long number) {
        abandoned.add(number);
        onTrouble.run();
    }
}
