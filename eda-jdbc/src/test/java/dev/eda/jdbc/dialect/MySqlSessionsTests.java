package dev.eda.jdbc.dialect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.eda.jdbc.Database;
import dev.eda.jdbc.Statements;
import dev.eda.jdbc.TableNames;
import dev.eda.testbed.DatabaseServer;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

class MySqlSessionsTests {

    private static final int INSTANCE = 7;
    private static final long CONNECTION_ID = 30;

    private final MySqlSessions sessions = new MySqlSessions();

    @Test
    void endingASessionFromBeforeARestartSparesTheOneThatHasItsIdNow() throws SQLException {
        try (DatabaseServer server = DatabaseServer.privateMariadb()) {
            String url = server.newDatabase();
            long lost;
            try (Connection before = connectWithTheId(url)) {
                lost = sessions.identify(before, INSTANCE);
            }
            server.kill();
            server.restart();

            try (Connection after = connectWithTheId(url)) {
                long present = sessions.identify(after, INSTANCE);
                Statements sql = new Database(
                                new DriverManagerDataSource(url), new TableNames(null, "eda_"), Dialects::forProduct)
                        .own();

                sessions.end(sql, INSTANCE, lost);
                assertThat(after.isValid(5)).isTrue();
                assertThat(sessions.find(sql, INSTANCE)).containsOnlyKeys(present);

                sessions.end(sql, INSTANCE, present);
                await().until(() -> !after.isValid(5));
            }
        }
    }

    private static Connection connectWithTheId(String url) throws SQLException {
        while (true) {
            Connection connection = DriverManager.getConnection(url);
            long id = new JdbcTemplate(new SingleConnectionDataSource(connection, true))
                    .queryForObject("select connection_id()", Long.class);
            if (id >= CONNECTION_ID) {
                assertThat(id).isEqualTo(CONNECTION_ID);
                return connection;
            }
            connection.close();
        }
    }
}
