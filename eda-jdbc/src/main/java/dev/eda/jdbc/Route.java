package dev.eda.jdbc;

import dev.eda.spi.Tenants;
import java.security.SecureRandom;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.CannotGetJdbcConnectionException;
import org.springframework.jdbc.datasource.DataSourceUtils;
import org.springframework.jdbc.datasource.DelegatingDataSource;

/**
 * How to reach one of the databases behind a {@code DataSource} that may choose by the thread's tenant.
 *
 * @param tenant null for the shared database
 * @param instance the number by which other instances find this one's sessions, in every database
 */
public record Route(Tenants tenants, @Nullable String tenant, int instance) {

    public static Route shared(Tenants tenants) {
        return new Route(tenants, null, new SecureRandom().nextInt(1, Integer.MAX_VALUE));
    }

    public Route to(String other) {
        return new Route(tenants, other, instance);
    }

    /** A {@code DataSource} of a new identity, which leads here whatever tenant the calling thread is in. */
    DataSource through(DataSource routing) {
        if (!tenants.isDeclared()) {
            return new DelegatingDataSource(routing);
        }
        return new DelegatingDataSource(routing) {
            @Override
            public Connection getConnection() throws SQLException {
                try {
                    return tenants.within(tenant, () -> connect(routing));
                } catch (CannotGetJdbcConnectionException e) {
                    if (e.getCause() instanceof SQLException cause) {
                        throw cause;
                    }
                    throw e;
                }
            }
        };
    }

    static Connection connect(DataSource routing) {
        try {
            Connection connection = routing.getConnection();
            // A lazy proxy would otherwise choose its database later, in whatever tenant the thread is then.
            DataSourceUtils.getTargetConnection(connection);
            return connection;
        } catch (SQLException e) {
            throw new CannotGetJdbcConnectionException("No connection", e);
        }
    }
}
