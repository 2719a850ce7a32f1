package dev.eda.jdbc;

import static java.util.Objects.requireNonNullElse;

import dev.eda.Names;
import dev.eda.TenantNames;
import dev.eda.transport.Message;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.RowMapper;
import org.springframework.util.ObjectUtils;

/** The columns that hold a {@link Message}, in every table that has one, and reading them within a bound. */
public final class MessageRows {

    public static final String COLUMNS = "destination, event_key, event_type, event_id, body";

    /** For PostgreSQL's {@code unnest}, which makes rows of what {@link #arrays} gives. */
    public static final String ARRAYS =
            "cast(? as text[]), cast(? as text[]), cast(? as text[]), cast(? as text[]), cast(? as bytea[])";

    private static final int SMALL = 2_048;
    private static final int MAX_BYTES = 2 << 20;

    /** In a select list, for {@link #read}. Large bodies are left out, since a page of them could fill the heap. */
    public static final String SELECT = "destination, event_key, event_type, event_id, octet_length(body) as body_size,"
            + " case when octet_length(body) <= " + SMALL + " then body end as small_body";

    /** A row's key, its message, and whatever else was read from it. */
    public record Row<T>(long id, Message message, T extra) {}

    /**
     * The first rows of a query.
     *
     * @param cut whether later rows were left out for their size
     */
    public record Page<T>(List<Row<T>> rows, boolean cut) {

        public List<Long> ids() {
            return rows.stream().map(Row::id).toList();
        }

        public List<Message> messages() {
            return rows.stream().map(Row::message).toList();
        }
    }

    private record Head<T>(Row<T> row, int size) {}

    /** Reads a row's key and body. */
    public static final RowMapper<Map.Entry<Long, byte[]>> BODY =
            (row, n) -> Map.entry(row.getLong(1), row.getBytes(2));

    private static final byte[] NOT_LOADED = {};

    private MessageRows() {}

    /** A condition that a column holds this key or id, with any tenant or none. It adds its parameters to the given ones. */
    public static String isOfAnyTenant(String column, String name, List<Object> parameters) {
        parameters.addAll(List.of(name, literally(TenantNames.prefixOf(name)) + "%"));
        return "(" + column + " = ? or " + column + " like ? escape '!')";
    }

    /** The same for being an event of this tenant. */
    public static String isOfTenant(String tenant, List<Object> parameters) {
        parameters.add("%" + TenantNames.SEPARATOR + literally(Names.checkTenant(tenant)));
        return "event_id like ? escape '!'";
    }

    /** For a pattern of {@code like} whose escape is {@code !}. */
    public static String literally(String text) {
        return text.replaceAll("[!%_]", "!$0");
    }

    /** The values for {@link #COLUMNS}, after any that precede them. */
    public static @Nullable Object[] values(Message message, @Nullable Object... before) {
        @Nullable Object[] values = Arrays.copyOf(before, before.length + 5, Object[].class);
        values[before.length] = message.destination();
        values[before.length + 1] = message.key();
        values[before.length + 2] = message.eventType();
        values[before.length + 3] = message.eventId();
        values[before.length + 4] = message.body();
        return values;
    }

    /**
     * Runs a query whose select list starts with the row's key and {@link #SELECT}, and fetches as many large bodies
     * as fit in 2 MB, but at least one.
     *
     * @param bodies selects key and body for the keys {@code in (?)}
     */
    public static <T> Page<T> read(
            Statements statements, String query, String bodies, RowMapper<T> extra, @Nullable Object... values) {
        return read(statements, query, ids -> statements.query(bodies, BODY, ids), extra, values);
    }

    /** The same, for a table whose rows take more than that key to find. */
    public static <T> Page<T> read(
            Statements statements,
            String query,
            Function<List<Long>, List<Map.Entry<Long, byte[]>>> bodies,
            RowMapper<T> extra,
            @Nullable Object... values) {
        List<Head<T>> heads = statements.query(query, (row, n) -> head(row, extra.mapRow(row, n)), values);
        List<Long> large = new ArrayList<>();
        int taken = 0;
        for (long bytes = 0; taken < heads.size() && bytes < MAX_BYTES; taken++) {
            Head<T> head = heads.get(taken);
            bytes += head.size();
            if (head.size() > SMALL) {
                large.add(head.row().id());
            }
        }
        Map<Long, byte[]> loaded = new HashMap<>();
        if (!large.isEmpty()) {
            bodies.apply(large).forEach(body -> loaded.put(body.getKey(), body.getValue()));
        }
        List<Row<T>> rows = new ArrayList<>(taken);
        for (Head<T> head : heads.subList(0, taken)) {
            byte[] body = loaded.get(head.row().id());
            // A large row may have been deleted between the two queries.
            if (head.size() <= SMALL || body != null) {
                rows.add(body == null ? head.row() : withBody(head.row(), body));
            }
        }
        return new Page<>(rows, taken < heads.size());
    }

    private static <T> Head<T> head(ResultSet row, T extra) throws SQLException {
        Message message = new Message(
                row.getString(2),
                row.getString(3),
                row.getString(4),
                row.getString(5),
                requireNonNullElse(row.getBytes(7), NOT_LOADED));
        return new Head<>(new Row<>(row.getLong(1), message, extra), row.getInt(6));
    }

    private static <T> Row<T> withBody(Row<T> row, byte[] body) {
        Message head = row.message();
        return new Row<>(
                row.id(),
                new Message(head.destination(), head.key(), head.eventType(), head.eventId(), body),
                row.extra());
    }

    /** As {@link #values}, with an array for each of the {@link #COLUMNS}. */
    public static @Nullable Object[] arrays(List<Message> messages, Object... first) {
        Object destinations = messages.stream().map(Message::destination).toArray(String[]::new);
        return arraysWithoutDestination(messages, ObjectUtils.addObjectToArray(first, destinations));
    }

    public static @Nullable Object[] arraysWithoutDestination(List<Message> messages, Object... first) {
        return Stream.concat(
                        Stream.of(first),
                        Stream.<Object>of(
                                messages.stream().map(Message::key).toArray(String[]::new),
                                messages.stream().map(Message::eventType).toArray(String[]::new),
                                messages.stream().map(Message::eventId).toArray(String[]::new),
                                messages.stream().map(Message::body).toArray(byte[][]::new)))
                .toArray();
    }
}
