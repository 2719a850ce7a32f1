package dev.eda.jdbc;

import static java.util.Objects.requireNonNull;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.ArgumentPreparedStatementSetter;
import org.springframework.jdbc.core.ConnectionCallback;
import org.springframework.jdbc.core.PreparedStatementCallback;
import org.springframework.jdbc.core.RowMapper;
import org.springframework.jdbc.core.RowMapperResultSetExtractor;
import org.springframework.util.ObjectUtils;

/**
 * Runs SQL that is written for the default table names. In it, <code>{now}</code> is the database's clock,
 * <code>{server}</code> a number that a failover changes, and {@code in (?)} takes a collection. Several statements may
 * be sent at once; the last one's result counts.
 */
public final class Statements {

    private static final String IN_LIST = "in (?)";
    private static final int MAX_ROWS = 256;
    private static final int MAX_BYTES = 1 << 20;

    /** Supplies a connection, and translates exceptions. */
    interface Connections {
        <T> T use(ConnectionCallback<T> work);
    }

    /** Stands between a statement and its connection. */
    public interface Interceptor {
        <T> T run(Connection connection, ConnectionCallback<T> statement) throws SQLException;
    }

    private record Bound(String sql, List<@Nullable Object> values) {}

    private final SqlDialect dialect;
    private final String prelude;
    private final ConnectionCallback<String> mark;
    private final UnaryOperator<String> adapt;
    private final Connections connections;

    /** The prelude goes before every statement but a batch, which may hold no query. */
    Statements(SqlDialect dialect, String prelude, UnaryOperator<String> adapt, Connections connections) {
        this(dialect, prelude, connection -> "", adapt, connections);
    }

    private Statements(
            SqlDialect dialect,
            String prelude,
            ConnectionCallback<String> mark,
            UnaryOperator<String> adapt,
            Connections connections) {
        this.mark = mark;
        this.dialect = dialect;
        this.prelude = prelude;
        this.adapt = adapt;
        this.connections = connections;
    }

    /** The mark goes before the prelude. */
    Statements marked(ConnectionCallback<String> newMark) {
        return new Statements(dialect, prelude, newMark, adapt, connections);
    }

    public Statements withPrelude(UnaryOperator<String> change) {
        return new Statements(dialect, change.apply(prelude), mark, adapt, connections);
    }

    public Statements through(Interceptor interceptor) {
        return new Statements(dialect, prelude, mark, adapt, new Connections() {
            @Override
            public <T> T use(ConnectionCallback<T> work) {
                return connections.use(connection -> interceptor.run(connection, work));
            }
        });
    }

    public <T> List<T> query(String sql, RowMapper<T> mapper, @Nullable Object... values) {
        return execute(sql, values, statement -> {
            try (ResultSet rows = statement.getResultSet()) {
                return new RowMapperResultSetExtractor<>(mapper).extractData(rows);
            }
        });
    }

    /** The first column of every row. */
    public List<Long> longs(String sql, @Nullable Object... values) {
        return query(sql, (row, n) -> row.getLong(1), values);
    }

    /** The same as text. */
    public List<String> strings(String sql, @Nullable Object... values) {
        return query(sql, (row, n) -> row.getString(1), values);
    }

    public <K, V> Map<K, V> map(String sql, RowMapper<Map.Entry<K, V>> mapper, @Nullable Object... values) {
        return query(sql, mapper, values).stream().collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    /** Whether a table with a {@code where} clause has any row. */
    public boolean exists(String rows, @Nullable Object... values) {
        return !longs("select 1 from " + rows + " limit 1", values).isEmpty();
    }

    /**
     * A column's distinct names, by one step through an index for each. A {@code select distinct} would read every row.
     *
     * @param rows a table with a {@code where} clause
     * @param order an {@code order by} clause that sorts by the column
     */
    public List<String> distinct(String column, String rows, String order, Object... values) {
        String next = "select " + column + " from " + rows + " and " + column + " >= ?" + order + " limit 1";
        List<String> found = new ArrayList<>();
        String from = "";
        while (found.addAll(strings(next, ObjectUtils.addObjectToArray(values, from)))) {
            // This is the first text after the name. With > and the name itself, H2 would pass every row that has it.
            from = found.get(found.size() - 1) + '\1';
        }
        return found;
    }

    /** The one value of a query that returns one row; 0 for null. */
    public long number(String sql, @Nullable Object... values) {
        return longs(sql, values).get(0);
    }

    public int update(String sql, @Nullable Object... values) {
        return execute(sql, values, PreparedStatement::getUpdateCount);
    }

    public void deleteByIds(String table, String column, List<?> ids) {
        if (!ids.isEmpty()) {
            dialect.deleteByIds(this, table, column, ids);
        }
    }

    /** Runs an insert, and returns false if a unique key refused it. A surrounding transaction goes on. */
    public boolean insertIfAbsent(String sql, @Nullable Object... values) {
        return dialect.insertIfAbsent(this, sql, values);
    }

    /**
     * Updates a row, or else inserts it. If another instance inserts it at the same moment, that one's values stay.
     *
     * @param assignments such as {@code a = ?, b = 0}, with no other commas
     * @param keyColumns separated by commas; their values follow those of the assignments
     */
    public void upsert(String table, String assignments, String keyColumns, Object... values) {
        String key = keyColumns.replace(",", " = ?,") + " = ?";
        if (update("update " + table + " set " + assignments + " where " + key.replace(",", " and"), values) == 0) {
            String all = assignments + ", " + key;
            insertIfAbsent(
                    "insert into " + table + " (" + all.replaceAll(" = [^,]+", "") + ") values ("
                            + all.replaceAll("\\w+ = ", "") + ")",
                    values);
        }
    }

    /**
     * Inserts rows in order, many to a statement. That costs the database far less than a batch, which MySQL's driver
     * would even send row by row.
     *
     * @param target the table and its columns
     */
    public void insertAll(String target, List<@Nullable Object[]> rows) {
        if (!rows.isEmpty()) {
            insertAll(target, "?" + ", ?".repeat(rows.get(0).length - 1), rows);
        }
    }

    /** The same, with the expressions of one row. */
    public void insertAll(String target, String expressions, List<@Nullable Object[]> rows) {
        String row = "(" + expressions + ")";
        for (int from = 0, to; from < rows.size(); from = to) {
            // Powers of two, so that few statements need preparing.
            to = from + Integer.highestOneBit(fitting(rows, from, MAX_ROWS));
            update(
                    "insert into " + target + " values " + row + (", " + row).repeat(to - from - 1),
                    rows.subList(from, to).stream().flatMap(Arrays::stream).toArray());
        }
    }

    private static int fitting(List<@Nullable Object[]> rows, int from, int maxRows) {
        int count = 0;
        for (long bytes = 0; from + count < rows.size() && count < maxRows; count++) {
            for (Object value : rows.get(from + count)) {
                bytes += value instanceof byte[] content ? content.length : 0;
            }
            if (bytes > MAX_BYTES && count > 0) {
                break;
            }
        }
        return count;
    }

    /**
     * Runs a statement for each row, in order. Large rows go a few at a time, since MariaDB's driver would pack up to
     * 16 MiB of them together, whatever the server's {@code max_allowed_packet}.
     */
    public void batch(String sql, List<@Nullable Object[]> rows) {
        connections.use(connection -> {
            try (PreparedStatement statement = connection.prepareStatement(adapt.apply(sql))) {
                for (int from = 0, to; from < rows.size(); from = to) {
                    to = from + fitting(rows, from, rows.size());
                    for (Object[] row : rows.subList(from, to)) {
                        new ArgumentPreparedStatementSetter(row).setValues(statement);
                        statement.addBatch();
                    }
                    statement.executeBatch();
                }
                return true;
            }
        });
    }

    private <T> T execute(String sql, @Nullable Object[] values, PreparedStatementCallback<T> result) {
        Bound bound = bind(prelude + adapt.apply(sql), values);
        return connections.use(connection -> {
            String text = mark.doInConnection(connection) + bound.sql();
            try (PreparedStatement statement = connection.prepareStatement(text)) {
                new ArgumentPreparedStatementSetter(bound.values().toArray()).setValues(statement);
                statement.execute();
                for (int at = text.indexOf(';'); at >= 0; at = text.indexOf(';', at + 1)) {
                    statement.getMoreResults();
                }
                return requireNonNull(result.doInPreparedStatement(statement));
            }
        });
    }

    private Bound bind(String sql, @Nullable Object[] values) {
        String text = sql;
        int from = 0;
        List<@Nullable Object> flat = new ArrayList<>(values.length);
        for (Object value : values) {
            if (!(value instanceof Collection<?> list)) {
                flat.add(value);
                continue;
            }
            String test = list.isEmpty() ? "in (null)" : dialect.in(list, flat);
            int at = text.indexOf(IN_LIST, from);
            text = text.substring(0, at) + test + text.substring(at + IN_LIST.length());
            from = at + test.length();
        }
        return new Bound(text, flat);
    }
}
