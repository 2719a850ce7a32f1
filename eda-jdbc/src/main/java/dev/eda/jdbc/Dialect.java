package dev.eda.jdbc;

import dev.eda.EdaConfigurationException;

/** The little that differs between databases. Everything else is standard SQL. */
public enum Dialect {
    POSTGRESQL("cast(extract(epoch from clock_timestamp()) * 1000 as bigint)"),
    MYSQL("(timestampdiff(microsecond, '1970-01-01', utc_timestamp(3)) div 1000)"),
    H2("cast(extract(epoch from current_timestamp) * 1000 as bigint)");

    private final String now;

    Dialect(String now) {
        this.now = now;
    }

    static Dialect of(String productName) {
        return switch (productName) {
            case "PostgreSQL" -> POSTGRESQL;
            case "MySQL", "MariaDB" -> MYSQL;
            case "H2" -> H2;
            default ->
                throw new EdaConfigurationException(
                        "EDA doesn't support the database " + productName + ".",
                        "Use PostgreSQL, MySQL, MariaDB or H2, or set eda.provider=memory.");
        };
    }

    /** The database's clock in milliseconds since 1970, whatever the session's time zone. */
    String now() {
        return now;
    }

    /** A number that changes when another server takes over, which may lack the last commits. */
    String server() {
        return switch (this) {
            case POSTGRESQL -> "cast(extract(epoch from pg_postmaster_start_time()) * 1000000 as bigint)";
            case MYSQL -> "@@server_id";
            case H2 -> "0";
        };
    }

    /** A text that differs between any two running servers, even if one is a copy of the other. */
    public String serverName() {
        return switch (this) {
            case POSTGRESQL -> server();
            case MYSQL -> "concat_ws(' ', @@hostname, @@port, @@server_id, @@datadir)";
            case H2 -> "concat(database(), ' ', database_path())";
        };
    }

    /** A text for where on its server a session finds the outbox, which a failover doesn't change. */
    public String schemaOfOutbox(TableNames names) {
        if (this == POSTGRESQL) {
            return "current_database() || ' ' || (pg_identify_object(cast('pg_catalog.pg_class' as regclass),"
                    + " cast('eda_outbox' as regclass), 0)).schema";
        }
        if (names.schema() != null) {
            return "'fixed'";
        }
        return this == MYSQL ? "database()" : "current_schema";
    }

    /**
     * What goes before each of EDA's own statements. PostgreSQL keeps the plan it made while a table was tiny, and
     * would go on scanning it whole as it grew. These settings end with the statement's transaction, so they
     * survive a transaction-mode pooler and never reach the application's queries.
     */
    String prelude() {
        return this == POSTGRESQL
                ? "select set_config('enable_seqscan', 'off', true), set_config('enable_bitmapscan', 'off', true),"
                        + " set_config('jit', 'off', true); "
                : "";
    }
}
