package dev.eda.jdbc.dialect;

import dev.eda.EdaConfigurationException;
import dev.eda.jdbc.SqlDialect;

/** Chooses the dialect by the name that the driver gives its database. */
public final class Dialects {

    private Dialects() {}

    public static SqlDialect forProduct(String name) {
        return forProduct(name, true);
    }

    /** The flag says whether statements may change settings for their own transaction. */
    public static SqlDialect forProduct(String name, boolean localSettings) {
        return switch (name) {
            case "PostgreSQL" -> new PostgresDialect(localSettings);
            case "MySQL", "MariaDB" -> new MySqlDialect();
            case "H2" -> new H2Dialect();
            default ->
                throw new EdaConfigurationException(
                        "EDA doesn't support the database " + name + ".",
                        "Use PostgreSQL, MySQL, MariaDB or H2, or set eda.provider=memory.");
        };
    }
}
