package dev.eda.jdbc.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.eda.Digest;
import dev.eda.Names;
import dev.eda.TenantNames;
import dev.eda.jdbc.MessageRows;
import dev.eda.jdbc.Statements;
import dev.eda.store.Chain;
import dev.eda.store.Failure;
import dev.eda.store.ParkedEvent;
import dev.eda.store.ParkedEvent.State;
import dev.eda.store.ParkedEvent.Status;
import dev.eda.store.Parking;
import dev.eda.transport.Message;
import dev.eda.transport.Partition;
import dev.eda.transport.Received;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Between {@link ParkedEvent} and the columns of its table. */
final class ParkedRows {

    static final String STATUS_COLUMNS =
            "state, due_at, attempts, replayed, exception_class, exception_message, stack_trace, failed_at, crashes";
    static final String DUE_COLUMNS =
            "id, source, destination, event_key, subscriber, due_at, listener, event_type, octet_length(body), tenant";

    /** No id holds a control character. */
    private static final String ID_SEPARATOR = "\u001F";

    private record Details(
            String listenerId, @Nullable String subscriberId, String source, long arrivedAt, Status status) {}

    private ParkedRows() {}

    /** The values for {@link #STATUS_COLUMNS}. */
    static List<@Nullable Object> values(Status status) {
        Optional<Failure> failure = Optional.ofNullable(status.failure());
        return Arrays.asList(
                status.state().name(),
                millis(status.dueAt()),
                status.attempts(),
                status.replay(),
                failure.map(Failure::exceptionClass).orElse(null),
                failure.map(Failure::message).orElse(null),
                failure.map(Failure::stackTrace).orElse(null),
                failure.map(known -> millis(known.at())).orElse(null),
                status.crashes());
    }

    /** Reads the rows that a {@code where} clause selects, as far as their size allows. */
    static List<ParkedEvent> read(Statements sql, String where, @Nullable Object... values) {
        return MessageRows.read(
                        sql,
                        "select id, " + MessageRows.SELECT + ", listener, subscriber, source, arrived_at, "
                                + STATUS_COLUMNS + " from eda_parked where " + where,
                        "select id, body from eda_parked where id in (?)",
                        (row, n) -> new Details(
                                row.getString("listener"),
                                row.getString("subscriber"),
                                row.getString("source"),
                                row.getLong("arrived_at"),
                                status(row)),
                        values)
                .rows()
                .stream()
                .map(ParkedRows::event)
                .toList();
    }

    /** Tells two events with one id apart, and is the same when one event is delivered again. */
    static String fingerprint(Message message) {
        return Digest.of(message.destination(), new String(message.body(), ISO_8859_1));
    }

    /** The table has one row for each id and listener, so a second event's id is stored with its fingerprint behind it. */
    static Message withDistinctId(Message message) {
        String suffix = ID_SEPARATOR + fingerprint(message);
        String id = message.eventId();
        int room = Names.MAX_LENGTH - suffix.length();
        // The whole id is in the body.
        return withId(
                message, (id.length() <= room ? id : TenantNames.qualify(message.tenant(), Digest.of(id))) + suffix);
    }

    private static Message withId(Message message, String id) {
        return new Message(message.destination(), message.key(), message.eventType(), id, message.body());
    }

    private static ParkedEvent event(MessageRows.Row<Details> row) {
        Details details = row.extra();
        Message message = withId(row.message(), row.message().eventId().split(ID_SEPARATOR, 2)[0]);
        return new ParkedEvent(
                row.id(),
                details.listenerId(),
                chain(details.subscriberId(), message.destination(), message.key()),
                new Received(partition(details.source()), 0, message, Instant.ofEpochMilli(details.arrivedAt())),
                details.status());
    }

    private static Status status(ResultSet row) throws SQLException {
        Instant failedAt = instant(row, "failed_at");
        return new Status(
                State.valueOf(row.getString("state")),
                instant(row, "due_at"),
                row.getInt("attempts"),
                row.getBoolean("replayed"),
                failedAt == null
                        ? null
                        : new Failure(
                                row.getString("exception_class"),
                                row.getString("exception_message"),
                                row.getString("stack_trace"),
                                failedAt),
                row.getInt("crashes"));
    }

    /** Reads {@link #DUE_COLUMNS}. */
    static Parking.Due due(ResultSet row, int number) throws SQLException {
        String destination = row.getString(3);
        String key = row.getString(4);
        String tenant = row.getString(10);
        return new Parking.Due(
                row.getLong(1),
                row.getString(7),
                partition(row.getString(2)),
                destination,
                tenant.isEmpty() ? null : tenant,
                key,
                row.getString(8),
                row.getInt(9),
                chain(row.getString(5), destination, key),
                Instant.ofEpochMilli(row.getLong(6)));
    }

    static String source(Partition partition) {
        return partition.stream() + "/" + partition.number();
    }

    static List<String> sources(Set<Partition> partitions) {
        return partitions.stream().map(ParkedRows::source).toList();
    }

    static @Nullable Long millis(@Nullable Instant time) {
        return time == null ? null : time.toEpochMilli();
    }

    private static Partition partition(String source) {
        int slash = source.lastIndexOf('/');
        return new Partition(source.substring(0, slash), Integer.parseInt(source.substring(slash + 1)));
    }

    private static @Nullable Chain chain(@Nullable String subscriberId, String destination, @Nullable String key) {
        return subscriberId == null || key == null ? null : new Chain(subscriberId, destination, key);
    }

    private static @Nullable Instant instant(ResultSet row, String column) throws SQLException {
        long millis = row.getLong(column);
        return row.wasNull() ? null : Instant.ofEpochMilli(millis);
    }
}
