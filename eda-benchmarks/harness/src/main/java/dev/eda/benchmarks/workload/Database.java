package dev.eda.benchmarks.workload;

import static java.util.Objects.requireNonNull;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.RowCallbackHandler;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** A fresh database with the business tables. Closing drops it, so that its vacuuming can't slow the next workload. */
public final class Database implements AutoCloseable {

    private final JdbcTemplate admin;
    private final String name = "benchmark_" + UUID.randomUUID().toString().replace("-", "");
    private final String url;
    private final Server server;

    public Database(Server server) {
        String adminUrl = requireNonNull(System.getenv(server.urlVariable()), server.urlVariable());
        this.server = server;
        this.admin = connect(adminUrl);
        this.url = adminUrl.replaceFirst("(//[^/]+/)[^?]*", "$1" + name);
        admin.execute("create database " + name);
        JdbcTemplate jdbc = connect(url);
        jdbc.execute("create table orders (id bigint primary key, customer varchar(40) not null,"
                + " shipments integer not null default 0)");
        jdbc.execute("create table shipments (id bigint primary key, customer varchar(40) not null)");
    }

    public String url() {
        return url;
    }

    /** Runs outside the contender's pool. */
    long count(String query) {
        return requireNonNull(connect(url).queryForObject(query, Long.class));
    }

    /** Throws unless a listener that writes has done so once for each of this many events. */
    void verifyWrites(Setup.Work work, long events) {
        long written = switch (work) {
            case COUNT -> events;
            case INSERT -> count("select count(*) from shipments");
            case UPDATE -> count("select count(*) from orders where shipments = 1");
        };
        if (written != events) {
            throw new IllegalStateException("The listener wrote " + written + " rows for " + events + " events");
        }
    }

    /** All that PostgreSQL has written to its WAL, for any database. */
    long walBytes() {
        return count("select pg_current_wal_insert_lsn() - '0/0'::pg_lsn");
    }

    /** The size of each of the contender's tables on PostgreSQL, with its indexes and its dead rows. */
    Map<String, Long> tableBytes() {
        Map<String, Long> sizes = new TreeMap<>();
        RowCallbackHandler add = row -> sizes.put(row.getString(1), row.getLong(2));
        connect(url)
                .query(
                        "select relname, pg_total_relation_size(relid) from pg_stat_user_tables"
                                + " where relname not in ('orders', 'shipments')",
                        add);
        return sizes;
    }

    long diskBytes() {
        return tableBytes().values().stream().mapToLong(Long::longValue).sum();
    }

    /** The statements that the server has run in this database. Asks from another, so as not to count itself. */
    long statements() {
        admin.execute("create extension if not exists pg_stat_statements");
        return requireNonNull(admin.queryForObject(
                "select coalesce(sum(calls), 0) from pg_stat_statements s join pg_database d on d.oid = s.dbid"
                        + " where d.datname = ?",
                Long.class,
                name));
    }

    /** Until the connection is closed, the server can't remove any row that dies from now on. */
    Connection holdSnapshot() throws SQLException {
        Connection connection = DriverManager.getConnection(url);
        connection.setAutoCommit(false);
        connection.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
        try (Statement statement = connection.createStatement()) {
            statement.execute("select count(*) from orders");
        }
        return connection;
    }

    @Override
    public void close() {
        admin.execute("drop database " + name + (server == Server.MARIADB ? "" : " with (force)"));
    }

    private static JdbcTemplate connect(String url) {
        return new JdbcTemplate(new DriverManagerDataSource(url));
    }
}
