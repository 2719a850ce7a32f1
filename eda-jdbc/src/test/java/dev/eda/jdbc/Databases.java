package dev.eda.jdbc;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.eda.testbed.DatabaseServer;
import java.util.Map;
import java.util.UUID;

/** The databases that the tests run on. */
enum Databases {
    H2,
    POSTGRESQL,
    MARIADB;

    /** The URL of an empty database. */
    String create() {
        return switch (this) {
            case H2 -> "jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1;LOCK_TIMEOUT=10000;USER=sa";
            case POSTGRESQL -> DatabaseServer.postgres().newDatabase();
            case MARIADB -> DatabaseServer.mariadb().newDatabase();
        };
    }

    static Map<String, String> properties(String url) {
        return Map.of("spring.datasource.url", url, "spring.datasource.hikari.minimum-idle", "1");
    }

    /** A MySQL may stand in for MariaDB, and lacks some of its features. */
    static void assumeMariadbItself() {
        assumeTrue(DatabaseServer.mariadb().isMariadb(), "The server is a MySQL");
    }
}
