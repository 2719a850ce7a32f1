package dev.eda.jdbc.autoconfigure;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.HikariPoolMXBean;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.jdbc.DataSourceUnwrapper;
import org.springframework.util.ClassUtils;

/** What only HikariCP can be asked. With any other pool, the methods do nothing. */
final class HikariPools {

    private static final boolean PRESENT =
            ClassUtils.isPresent("com.zaxxer.hikari.HikariDataSource", HikariPools.class.getClassLoader());

    private HikariPools() {}

    static boolean isExhausted(DataSource dataSource) {
        HikariPoolMXBean pool = PRESENT ? poolOf(dataSource) : null;
        return pool != null && pool.getThreadsAwaitingConnection() > 0;
    }

    /** Replaces the idle connections now, and the others once they come back. The pool would test each for five seconds. */
    static void renew(DataSource dataSource) {
        HikariPoolMXBean pool = PRESENT ? poolOf(dataSource) : null;
        if (pool != null) {
            pool.softEvictConnections();
        }
    }

    private static @Nullable HikariPoolMXBean poolOf(DataSource dataSource) {
        HikariDataSource hikari = DataSourceUnwrapper.unwrap(dataSource, HikariDataSource.class);
        return hikari == null ? null : hikari.getHikariPoolMXBean();
    }
}
