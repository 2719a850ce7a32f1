package dev.eda.brokers;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;
import javax.sql.DataSource;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.jdbc.datasource.DelegatingDataSource;

/** Lets a test act between two of the relay's statements, each of which takes a connection. */
final class RelayHook implements BeanPostProcessor {

    private volatile Runnable action = () -> {};

    /** The relay waits while the action runs on another thread. */
    void beforeEachStatement(Runnable action) {
        this.action = action;
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        if (!(bean instanceof DataSource pool)) {
            return bean;
        }
        return new DelegatingDataSource(pool) {
            @Override
            public Connection getConnection() throws SQLException {
                if (Thread.currentThread().getName().equals("eda-relay")) {
                    CompletableFuture.runAsync(action).join();
                }
                return super.getConnection();
            }
        };
    }
}
