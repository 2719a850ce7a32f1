package dev.eda.jdbc;

import com.zaxxer.hikari.HikariCredentialsProvider;
import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.pool.HikariPool;
import com.zaxxer.hikari.util.Credentials;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.jdbc.DataSourceUnwrapper;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.SimpleDriverDataSource;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.util.ClassUtils;

/**
 * Opens connections beside a pool, from the source that the pool itself opens them from. Settings are never copied,
 * because a copy that lacks one such as {@code sslmode} would connect with less protection, and nobody would notice.
 */
public final class UnpooledConnections {

    private static final boolean HIKARI =
            ClassUtils.isPresent("com.zaxxer.hikari.HikariDataSource", UnpooledConnections.class.getClassLoader());

    private UnpooledConnections() {}

    /** Returns null for a pool whose source can't be reached. */
    public static @Nullable Connection open(Database database) throws SQLException {
        DataSource given = database.dataSource();
        Connection besideHikari = HIKARI ? Hikari.open(given) : null;
        if (besideHikari != null) {
            return besideHikari;
        }
        List<Class<? extends DataSource>> withoutPool =
                new ArrayList<>(List.of(DriverManagerDataSource.class, SimpleDriverDataSource.class));
        database.dialect().dataSourceWithoutPool().ifPresent(withoutPool::add);
        for (Class<? extends DataSource> type : withoutPool) {
            DataSource source = DataSourceUnwrapper.unwrap(given, type);
            // That subclass gives everybody the same connection.
            if (source != null && !(source instanceof SingleConnectionDataSource)) {
                return source.getConnection();
            }
        }
        return null;
    }

    /** Loaded only if HikariCP is there. */
    private static final class Hikari {

        static @Nullable Connection open(DataSource given) throws SQLException {
            HikariDataSource settings = DataSourceUnwrapper.unwrap(given, HikariDataSource.class);
            if (settings == null || !(settings.getHikariPoolMXBean() instanceof HikariPool pool)) {
                return null;
            }
            // Asked for each time, since they may be tokens that expire.
            HikariCredentialsProvider provider = settings.getCredentialsProvider();
            Credentials login = provider != null
                    ? provider.getCredentials()
                    : Credentials.of(settings.getUsername(), settings.getPassword());
            DataSource source = pool.getUnwrappedDataSource();
            return login.getUsername() == null
                    ? source.getConnection()
                    : source.getConnection(login.getUsername(), login.getPassword());
        }
    }
}
