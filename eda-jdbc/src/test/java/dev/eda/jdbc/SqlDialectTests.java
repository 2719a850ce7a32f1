package dev.eda.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.eda.EdaConfigurationException;
import dev.eda.jdbc.dialect.Dialects;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** What every dialect must do alike. */
class SqlDialectTests {

    private static final String INSERT = "insert into item (id, owner, body) values (?, ?, ?)";
    private static final byte[] EMPTY = {};

    private static Database withTable(Databases kind) {
        String url = kind.create();
        String binary = kind == Databases.POSTGRESQL ? "bytea" : "varbinary(100)";
        Apps.jdbc(url).execute("create table item (id bigint primary key, owner varchar(9), body " + binary + ")");
        return new Database(new DriverManagerDataSource(url), new TableNames(null, "eda_"), Dialects::forProduct);
    }

    @ParameterizedTest
    @EnumSource
    void findsBytesAnywhereInABody(Databases kind) {
        Database database = withTable(kind);
        List<String> bodies = List.of("a-1 first", "in a-1 between", "last a-1", "a-2", "A-1");
        for (int id = 0; id < bodies.size(); id++) {
            database.own().update(INSERT, id, "x", bodies.get(id).getBytes(UTF_8));
        }

        String query = "select id from item where " + database.dialect().contains("body");
        assertThat(database.own().longs(query, (Object) "a-1".getBytes(UTF_8))).containsOnly(0L, 1L, 2L);
    }

    @ParameterizedTest
    @EnumSource
    void aTransactionGoesOnAfterARefusedInsertAndDeletesByLists(Databases kind) {
        Database database = withTable(kind);
        Statements sql = database.own();

        database.inTransaction(() -> {
            assertThat(List.of(1, 1, 2, 3, 4).stream().map(id -> sql.insertIfAbsent(INSERT, id, "x", EMPTY)))
                    .containsExactly(true, false, true, true, true);
            sql.deleteByIds("item", "id", List.of());
            sql.deleteByIds("item", "id", List.of(1L, 9L));
            database.dialect().deleteOwned(sql, "item", "owner", "x", "id", List.of());
            database.dialect().deleteOwned(sql, "item", "owner", "x", "id", List.of(3L));
        });

        assertThat(sql.longs("select id from item where id in (?)", List.of(1L, 2L, 3L, 4L)))
                .containsOnly(2L, 4L);
    }

    @ParameterizedTest
    @EnumSource
    void tellsTheWrongPlaceFromOtherFailures(Databases kind) {
        Database database = withTable(kind);
        database.own().update("insert into item (id) values (2)");

        assertThat(failsAsInTheWrongPlace(database, "insert into missing (id) values (1)"))
                .isTrue();
        assertThat(failsAsInTheWrongPlace(database, "update item set id = id * " + Long.MAX_VALUE))
                .isTrue();
        assertThat(failsAsInTheWrongPlace(database, "insert into item (id) values (2)"))
                .isFalse();
    }

    private static boolean failsAsInTheWrongPlace(Database database, String statement) {
        try {
            database.own().update(statement);
        } catch (DataAccessException e) {
            return e.getCause() instanceof SQLException cause
                    && database.dialect().isWrongPlace(cause);
        }
        throw new AssertionError("The statement didn't fail: " + statement);
    }

    @Test
    void anUnknownDatabaseIsRefused() {
        assertThatExceptionOfType(EdaConfigurationException.class)
                .isThrownBy(() -> Dialects.forProduct("Oracle"))
                .withMessageContaining("doesn't support the database Oracle");
    }
}
