package dev.eda.jdbc;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.eda.spi.Tenants;
import dev.eda.store.LeaseStore;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import javax.sql.DataSource;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.UncategorizedSQLException;
import org.springframework.jdbc.core.ConnectionCallback;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DataSourceUtils;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.AbstractPlatformTransactionManager;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.util.ConcurrentLruCache;

/**
 * The application's database. EDA's own statements run on connections of their own at READ COMMITTED, whatever the
 * pool's isolation and auto-commit; {@link #joined()} ones run in the application's transaction. All but
 * {@link #committing()} ones have a {@link Deadline}.
 */
public final class Database {

    /** In SQL, when a lease that is taken or renewed now runs out. */
    public static final String LEASE_END = "{now} + " + LeaseStore.DURATION.toMillis();

    public static final String LOCK_LOG = "select name from eda_lock where name = 'log' for update";

    private record Facts(SqlDialect dialect, boolean readsCommitted, boolean commitsEachPart, boolean inMemory) {}

    private final DataSource dataSource;
    private final TableNames names;
    private final Route route;
    private final Facts facts;

    /** The same pool under another identity, so that Spring never mixes our transactions with the application's. */
    private final DataSource ownDataSource;

    private final TransactionTemplate ownTransactions;
    private final JdbcTemplate ownTemplate;
    private final JdbcTemplate joinedTemplate;

    private final Statements own;
    private final Statements joined;
    private final Statements committing;
    private final Statements slow;
    private final Statements marked;
    private final Sessions sessions;
    private final UnaryOperator<String> adapt = new ConcurrentLruCache<>(1_024, this::adapt)::get;

    /** The function chooses the dialect by the name that the driver gives its database. */
    public Database(DataSource given, TableNames names, Function<String, SqlDialect> dialects) {
        this(given, Route.shared(Tenants.NONE), names, dialects);
    }

    /** The route applies to {@link #own()} statements. {@link #joined()} ones go where the application's transaction is. */
    public Database(DataSource given, Route route, TableNames names, Function<String, SqlDialect> dialects) {
        this.dataSource = given instanceof TransactionAwareDataSourceProxy proxy
                ? requireNonNull(proxy.getTargetDataSource())
                : given;
        this.names = names;
        this.route = route;
        this.ownDataSource = route.through(dataSource);
        this.ownTemplate = new JdbcTemplate(ownDataSource);
        this.joinedTemplate = new JdbcTemplate(dataSource);
        this.facts = requireNonNull(
                ownTemplate.execute((ConnectionCallback<Facts>) connection -> inspect(connection, dialects)));

        JdbcTransactionManager manager = new JdbcTransactionManager(ownDataSource);
        manager.setTransactionSynchronization(AbstractPlatformTransactionManager.SYNCHRONIZATION_NEVER);
        this.ownTransactions = new TransactionTemplate(manager);
        if (!facts.readsCommitted() && dialect().readCommitted().isEmpty()) {
            ownTransactions.setIsolationLevel(TransactionDefinition.ISOLATION_READ_COMMITTED);
        }
        this.sessions = new Sessions(dialect().sessions(), route.instance());
        String prelude = dialect().prelude(new Statements(dialect(), "", adapt, this::onOwnConnection));
        this.own = new Statements(dialect(), dialect().ownPrelude() + prelude, adapt, this::onOwnConnection)
                .marked(connection -> isInTransaction() ? sessions.mark(connection) : "");
        this.joined = new Statements(dialect(), prelude, adapt, this::onJoinedConnection);
        this.committing = new Statements(dialect(), prelude, adapt, this::withoutDeadline);
        this.slow = own.marked(sessions::mark).through(sessions::slowly);
        this.marked = joined.marked(sessions::mark);
    }

    private String adapt(String sql) {
        return names.apply(sql)
                .replace("{now}", dialect().now())
                .replace("{server}", dialect().server());
    }

    private static Facts inspect(Connection connection, Function<String, SqlDialect> dialects) throws SQLException {
        DatabaseMetaData about = connection.getMetaData();
        SqlDialect dialect = dialects.apply(about.getDatabaseProductName());
        return new Facts(
                dialect,
                Deadline.within(Deadline.USUAL, connection, Connection::getTransactionIsolation)
                        == Connection.TRANSACTION_READ_COMMITTED,
                dialect.commitsEachPart(connection),
                dialect.isInMemory(about.getURL()));
    }

    /** The name under which an application or a group is stored. */
    public static String scoped(String namespace, String name) {
        return namespace + "/" + name;
    }

    public static String unscoped(String stored) {
        return stored.substring(stored.indexOf('/') + 1);
    }

    public SqlDialect dialect() {
        return facts.dialect();
    }

    public TableNames names() {
        return names;
    }

    public DataSource dataSource() {
        return dataSource;
    }

    /** Whether the pool's connections are at READ COMMITTED. */
    public boolean readsCommitted() {
        return facts.readsCommitted();
    }

    public boolean isInMemory() {
        return facts.inMemory();
    }

    /** Statements that commit by themselves, unless they run inside {@link #transaction}. */
    public Statements own() {
        return own;
    }

    /** Statements in the application's running transaction. */
    public Statements joined() {
        return joined;
    }

    /** For reads: {@link #joined()}, or {@link #own()} if the thread's tenant leads the application's connections elsewhere. */
    public Statements joinedIfHere() {
        return Objects.equals(route.tenants().currentWithOwnDatabase(), route.tenant()) ? joined : own;
    }

    /** As {@link #joined()}, for a statement that also commits. It has no deadline, since a commit may run the application's triggers. */
    public Statements committing() {
        return committing;
    }

    /** As {@link #own()}, for statements whose time grows with a table. They may run while the server works on them. */
    public Statements slow() {
        return slow;
    }

    /** As {@link #joined()}, for statements that take locks which other instances need. If this one freezes, they end the transaction. */
    public Statements marked() {
        return marked;
    }

    /** As {@link #marked()}, for statements that wait their turn behind the application's transactions, however long. */
    public Statements queuing() {
        return marked.through(sessions::slowly);
    }

    /** Statements that commit by themselves, on a connection of the caller's. */
    public Statements on(Connection connection) {
        return new Statements(dialect(), "", adapt, new Statements.Connections() {
            @Override
            public <T> T use(ConnectionCallback<T> work) {
                try {
                    return sessions.withinDeadline(connection, timed -> withAutoCommit(true, timed, work));
                } catch (SQLException e) {
                    throw translate(e);
                }
            }
        });
    }

    public Sessions sessions() {
        return sessions;
    }

    /** Runs {@link #own()} statements in one transaction, or in the one that is open. */
    public <T> T transaction(Supplier<T> work) {
        if (isInTransaction()) {
            return requireNonNull(ownTransactions.execute(status -> work.get()));
        }
        // The manager is handed its connection, so that the deadline also covers the begin, the commit and the
        // rollback.
        return onNewConnection(connection -> {
            Sessions.Use use = sessions.use(connection, true);
            TransactionSynchronizationManager.bindResource(ownDataSource, new ConnectionHolder(connection));
            try (use) {
                return requireNonNull(ownTransactions.execute(status -> {
                    if (!facts.readsCommitted()) {
                        dialect().readCommitted().ifPresent(ownTemplate::execute);
                    }
                    return work.get();
                }));
            } finally {
                TransactionSynchronizationManager.unbindResource(ownDataSource);
            }
        });
    }

    private boolean isInTransaction() {
        return TransactionSynchronizationManager.hasResource(ownDataSource);
    }

    /** A routing DataSource often chooses a replica by the read-only flag, which belongs to the caller's transaction. */
    private static <T> T onPrimary(Supplier<T> work) {
        if (!TransactionSynchronizationManager.isCurrentTransactionReadOnly()) {
            return work.get();
        }
        TransactionSynchronizationManager.setCurrentTransactionReadOnly(false);
        try {
            return work.get();
        } finally {
            TransactionSynchronizationManager.setCurrentTransactionReadOnly(true);
        }
    }

    public void inTransaction(Runnable work) {
        transaction(() -> {
            work.run();
            return true;
        });
    }

    /** Runs {@link #own()} statements in a transaction during which nobody else appends to the log. */
    public <T> T underLogLock(Supplier<T> work) {
        return transaction(() -> {
            own.query(LOCK_LOG, (row, n) -> n);
            return work.get();
        });
    }

    /** Runs on the connection that an {@link #own()} statement would get. */
    public <T> T onOwnConnection(ConnectionCallback<T> work) {
        if (isInTransaction()) {
            return through(ownTemplate, work);
        }
        if (!facts.readsCommitted() || facts.commitsEachPart()) {
            return transaction(() -> through(ownTemplate, work));
        }
        return onNewConnection(connection -> withAutoCommit(true, connection, work));
    }

    private <T> T onNewConnection(ConnectionCallback<T> work) {
        return onPrimary(() -> {
            // Not through the template, which would tie the connection to a transaction that the caller has open.
            try (Connection connection = ownDataSource.getConnection()) {
                return sessions.withinDeadline(connection, work);
            } catch (SQLException e) {
                throw translate(e);
            }
        });
    }

    private DataAccessException translate(SQLException e) {
        return requireNonNullElse(
                ownTemplate.getExceptionTranslator().translate("EDA", null, e),
                new UncategorizedSQLException("EDA", null, e));
    }

    /** Runs on the connection that a {@link #joined()} statement would get. */
    public <T> T onJoinedConnection(ConnectionCallback<T> work) {
        return through(joinedTemplate, work);
    }

    /** The same for work that asks only the driver, or that sets its own deadline. */
    public <T> T inspectJoined(ConnectionCallback<T> work) {
        Connection connection = DataSourceUtils.getConnection(dataSource);
        try {
            return requireNonNull(work.doInConnection(connection));
        } catch (SQLException e) {
            throw translate(e);
        } finally {
            DataSourceUtils.releaseConnection(connection, dataSource);
        }
    }

    /**
     * Whether a {@link #committing()} statement may take the place of this manager's commit. That is safe only with
     * Spring's plain managers: any other, a subclass too, may do more in its commit, and fail.
     */
    public static boolean onlyCommitsItsConnection(PlatformTransactionManager manager) {
        return manager.getClass() == JdbcTransactionManager.class
                || manager.getClass() == DataSourceTransactionManager.class;
    }

    private <T> T withoutDeadline(ConnectionCallback<T> work) {
        return requireNonNull(joinedTemplate.execute(work));
    }

    private <T> T through(JdbcTemplate template, ConnectionCallback<T> work) {
        return requireNonNull(
                template.execute((ConnectionCallback<T>) connection -> sessions.withinDeadline(connection, work)));
    }

    static <T> T withAutoCommit(boolean wanted, Connection connection, ConnectionCallback<T> work) throws SQLException {
        if (connection.getAutoCommit() == wanted) {
            return requireNonNull(work.doInConnection(connection));
        }
        connection.setAutoCommit(wanted);
        try {
            return requireNonNull(work.doInConnection(connection));
        } finally {
            if (!connection.isClosed()) {
                connection.setAutoCommit(!wanted);
            }
        }
    }
}
