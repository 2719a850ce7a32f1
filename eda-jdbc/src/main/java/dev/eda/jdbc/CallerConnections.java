package dev.eda.jdbc;

import static java.util.Objects.requireNonNull;

import jakarta.persistence.EntityManager;
import jakarta.persistence.PersistenceException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.function.Predicate;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessResourceFailureException;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.orm.jpa.EntityManagerFactoryInfo;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.ResourceTransactionManager;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionSynchronizationUtils;
import org.springframework.util.ClassUtils;

/** The connections that the application's threads hold: which transactions cover ours, and how to borrow an idle one. */
public final class CallerConnections {

    private static final boolean JPA = ClassUtils.isPresent(
                    "org.springframework.orm.jpa.JpaTransactionManager", Database.class.getClassLoader())
            && ClassUtils.isPresent("jakarta.persistence.EntityManagerFactory", Database.class.getClassLoader());

    private final Database database;
    private final DataSource dataSource;

    public CallerConnections(Database database) {
        this.database = database;
        this.dataSource = database.dataSource();
    }

    /**
     * Commits {@link Database#joined()} statements on the connection of a transaction that has ended. Waiting for a second
     * connection while holding that one would deadlock a busy pool. It always returns true.
     */
    public boolean commitOnHeldConnection(Runnable work) {
        return database.onJoinedConnection(connection -> Database.withAutoCommit(false, connection, held -> {
            try {
                work.run();
                held.commit();
                return true;
            } catch (RuntimeException e) {
                held.rollback();
                throw e;
            }
        }));
    }

    /**
     * Commits {@link Database#joined()} statements on a connection that this thread holds outside any transaction, as it does
     * with open-in-view or in a {@code SUPPORTS} method. Returns false, and does nothing, if it holds none.
     */
    public boolean commitOnIdleConnection(Runnable work) {
        if (TransactionSynchronizationManager.isActualTransactionActive()
                || TransactionSynchronizationManager.isCurrentTransactionReadOnly()) {
            return false;
        }
        if (TransactionSynchronizationManager.hasResource(dataSource)) {
            // Without auto-commit, it may be in a transaction that another manager's scope hides.
            boolean idle = database.onJoinedConnection(Connection::getAutoCommit);
            if (idle) {
                commitOnHeldConnection(work);
            }
            return idle;
        }
        Connection ofSession = JPA ? Jpa.idleConnection(this::isOurs) : null;
        if (ofSession == null) {
            return false;
        }
        TransactionSynchronizationManager.bindResource(dataSource, new ConnectionHolder(ofSession));
        try {
            commitOnHeldConnection(work);
        } finally {
            TransactionSynchronizationManager.unbindResource(dataSource);
        }
        return true;
    }

    /** Whether {@link Database#joined()} statements are part of that manager's transactions. */
    public boolean isCoveredBy(@Nullable PlatformTransactionManager manager) {
        if (JPA && Jpa.dataSourceOf(manager) != null) {
            return isOurs(requireNonNull(Jpa.dataSourceOf(manager)));
        }
        return manager instanceof ResourceTransactionManager local && isOurs(local.getResourceFactory());
    }

    private boolean isOurs(Object resource) {
        return TransactionSynchronizationUtils.unwrapResourceIfNecessary(resource)
                .equals(TransactionSynchronizationUtils.unwrapResourceIfNecessary(dataSource));
    }

    /** Loaded only if JPA is there. */
    private static final class Jpa {

        static @Nullable DataSource dataSourceOf(@Nullable PlatformTransactionManager manager) {
            return manager instanceof JpaTransactionManager jpa ? jpa.getDataSource() : null;
        }

        /** The connection of the session that open-in-view has bound to this thread. */
        static @Nullable Connection idleConnection(Predicate<DataSource> ours) {
            for (Map.Entry<Object, Object> bound :
                    TransactionSynchronizationManager.getResourceMap().entrySet()) {
                if (bound.getValue() instanceof EntityManagerHolder holder
                        && bound.getKey() instanceof EntityManagerFactoryInfo factory
                        && factory.getDataSource() != null
                        && ours.test(factory.getDataSource())) {
                    return idleConnection(holder.getEntityManager());
                }
            }
            return null;
        }

        private static @Nullable Connection idleConnection(EntityManager session) {
            try {
                if (session.isJoinedToTransaction()) {
                    return null;
                }
                Connection connection = session.callWithConnection((Connection held) -> held);
                // A session can be set to give its connection back after each statement.
                return connection.isClosed() ? null : connection;
            } catch (PersistenceException | SQLException e) {
                throw new DataAccessResourceFailureException("The JPA session has no connection", e);
            }
        }
    }
}
