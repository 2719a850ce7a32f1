package dev.eda.testbed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

class DatabaseServerTest {

    @Nested
    class OnPostgres extends Contract {
        @Override
        DatabaseServer shared() {
            return DatabaseServer.postgres();
        }

        @Override
        DatabaseServer startPrivate() {
            return DatabaseServer.privatePostgres();
        }
    }

    @Nested
    class OnMariadb extends Contract {
        @Override
        DatabaseServer shared() {
            return DatabaseServer.mariadb();
        }

        @Override
        DatabaseServer startPrivate() {
            return DatabaseServer.privateMariadb();
        }
    }

    abstract static class Contract {

        abstract DatabaseServer shared();

        abstract DatabaseServer startPrivate();

        @Test
        void everyDatabaseStartsEmpty() throws SQLException {
            for (String url : List.of(shared().newDatabase(), shared().newDatabase())) {
                try (Connection connection = DriverManager.getConnection(url)) {
                    execute(connection, "CREATE TABLE orders (id INT)");
                    execute(connection, "INSERT INTO orders VALUES (1)");
                    assertThat(countOrders(connection)).isEqualTo(1);
                }
            }
        }

        @Test
        void noTestCanStopTheSharedServer() {
            DatabaseServer server = shared();

            assertThatIllegalStateException().isThrownBy(server::kill);
            server.close();

            assertThat(shared()).isSameAs(server);
            assertThat(server.newDatabase()).startsWith("jdbc:");
        }

        @Test
        void killAndRestartKeepOnlyCommittedData() throws SQLException {
            String url;
            try (DatabaseServer server = startPrivate()) {
                url = server.newDatabase();
                try (Connection connection = DriverManager.getConnection(url)) {
                    execute(connection, "CREATE TABLE orders (id INT)");
                    execute(connection, "INSERT INTO orders VALUES (1)");
                    connection.setAutoCommit(false);
                    execute(connection, "INSERT INTO orders VALUES (2)");

                    server.kill();

                    assertThatThrownBy(connection::commit).isInstanceOf(SQLException.class);
                }
                assertThatThrownBy(() -> DriverManager.getConnection(url)).isInstanceOf(SQLException.class);

                server.restart();

                try (Connection connection = DriverManager.getConnection(url)) {
                    assertThat(countOrders(connection)).isEqualTo(1);
                }
            }
            assertThatThrownBy(() -> DriverManager.getConnection(url)).isInstanceOf(SQLException.class);
        }
    }

    private static void execute(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    private static int countOrders(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery("SELECT COUNT(*) FROM orders")) {
            rows.next();
            return rows.getInt(1);
        }
    }
}
