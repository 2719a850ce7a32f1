package dev.eda.cqrs.store;

import dev.eda.jdbc.Database;
import dev.eda.jdbc.MessageRows;
import dev.eda.jdbc.Statements;
import dev.eda.workers.Workers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.commons.logging.LogFactory;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.TransientDataAccessException;
import org.springframework.jdbc.core.RowMapper;

/**
 * Reads the table of events; subclasses lock and write.
 *
 * <p>Ids are drawn before the commit, so a reader can meet a gap: an open transaction, or one that has rolled back. It
 * never guesses which. It inserts a filler with that id, which waits for an open transaction and fails if that commits.
 * A writer that finds a filler in the place of its id draws another.
 */
abstract sealed class JdbcStreamStore implements StreamStore permits PostgresStreamStore, RowLockingStreamStore {

    static final String COLUMNS = "stream, version, " + MessageRows.COLUMNS;
    private static final String SELECT = "select id, " + MessageRows.SELECT + ", stream, version from eda_event where ";
    private static final String BODIES = "select id, body from eda_event where id in (?)";
    private static final int PAGE = 1_000;

    /** Most gaps close by themselves in this time. */
    private static final Duration GRACE = Duration.ofMillis(10);

    private record Place(String stream, long version) {}

    private static final RowMapper<Place> PLACE = (row, n) -> new Place(row.getString(8), row.getLong(9));

    final Database database;
    private final String prefix;
    private final Workers workers;

    /** The gaps up to this id have had that time, and may be filled. */
    private volatile long settled;

    JdbcStreamStore(Database database, String namespace, Workers workers) {
        this.database = database;
        this.workers = workers;
        this.prefix = Database.scoped(namespace, "");
    }

    String scoped(String name) {
        return prefix + name;
    }

    /** What goes before a filler's insert, so that it doesn't wait for ever. */
    abstract String lockTimeoutSql();

    boolean isLockTimeout(DataAccessException failure) {
        return failure instanceof TransientDataAccessException;
    }

    @Override
    public List<Row> read(String stream, long afterVersion) {
        return read(database.joined(), stream, afterVersion);
    }

    List<Row> read(Statements sql, String stream, long afterVersion) {
        List<Row> rows = new ArrayList<>();
        for (MessageRows.Row<Place> row : MessageRows.read(
                        sql,
                        SELECT + "stream = ? and version > ? order by version limit " + PAGE,
                        BODIES,
                        PLACE,
                        scoped(stream),
                        afterVersion)
                .rows()) {
            if (row.extra().version() != afterVersion + rows.size() + 1) {
                break;
            }
            rows.add(new Row(stream, row.extra().version(), row.message()));
        }
        return rows;
    }

    @Override
    public Page readAll(long afterPosition, int limit) {
        List<MessageRows.Row<Place>> found = after(afterPosition, limit);
        if (!found.isEmpty() && found.get(0).id() > afterPosition + 1) {
            if (found.get(0).id() > settled) {
                long last = lastPosition();
                workers.pause(GRACE);
                settled = last;
                found = after(afterPosition, limit);
            }
            fillGaps(afterPosition, found);
            found = after(afterPosition, limit);
        }
        List<Row> rows = new ArrayList<>(found.size());
        long position = afterPosition;
        for (MessageRows.Row<Place> row : found) {
            if (row.id() != position + 1) {
                break;
            }
            position++;
            if (row.extra().stream().startsWith(prefix)) {
                rows.add(new Row(
                        row.extra().stream().substring(prefix.length()),
                        row.extra().version(),
                        row.message(),
                        position));
            }
        }
        return new Page(afterPosition, rows, position);
    }

    private List<MessageRows.Row<Place>> after(long position, int limit) {
        return MessageRows.read(database.own(), SELECT + "id > ? order by id limit ?", BODIES, PLACE, position, limit)
                .rows();
    }

    private void fillGaps(long after, List<MessageRows.Row<Place>> found) {
        long id = after + 1;
        int left = PAGE;
        try {
            for (MessageRows.Row<Place> row : found) {
                for (; id < row.id(); id++) {
                    if (id > settled || left-- == 0) {
                        return;
                    }
                    database.own()
                            .insertIfAbsent(
                                    lockTimeoutSql() + "insert into eda_event (id, " + COLUMNS
                                            + ") values (?, '', ?, '', null, '', '', ?)",
                                    id,
                                    id,
                                    new byte[0]);
                }
                id++;
            }
        } catch (DataAccessException e) {
            if (!isLockTimeout(e)) {
                throw e;
            }
            LogFactory.getLog(JdbcStreamStore.class).debug("The transaction with event " + id + " is still open", e);
        }
    }

    @Override
    public long lastPosition() {
        return database.own().number("select max(id) from eda_event");
    }

    @Override
    public boolean holds(String destination, String key) {
        return !database.slow()
                .longs(
                        "select id from eda_event where destination = ? and event_key = ? and left(stream, ?) = ? limit 1",
                        destination,
                        key,
                        prefix.length(),
                        prefix)
                .isEmpty();
    }

    @Override
    public Optional<String> streamAfter(String name) {
        return database
                .own()
                .query(
                        "select stream from eda_event where stream > ? order by stream limit 1",
                        (row, n) -> row.getString(1),
                        scoped(name))
                .stream()
                .filter(stream -> stream.startsWith(prefix))
                .map(stream -> stream.substring(prefix.length()))
                .findFirst();
    }
}
