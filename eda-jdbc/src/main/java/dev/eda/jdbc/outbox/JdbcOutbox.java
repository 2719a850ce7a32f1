package dev.eda.jdbc.outbox;

import dev.eda.jdbc.Database;
import dev.eda.jdbc.Dialect;
import dev.eda.jdbc.MessageRows;
import dev.eda.jdbc.Statements;
import dev.eda.relay.Forwarder;
import dev.eda.spi.EngineClock;
import dev.eda.spi.Message;
import dev.eda.spi.OutboxStore;
import dev.eda.spi.Outlet;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** One application's outbox rows for one provider. */
public final class JdbcOutbox implements OutboxStore {

    /** PostgreSQL refuses a message over 1 GB, and the driver copies an array before sending it. */
    private static final long MAX_STATEMENT_BYTES = 8 << 20;

    private final Database database;
    private final String application;
    private final OutboxGuard guard;
    private final String insertOne;
    private final String insertOneOnPostgres;
    private final String insertManyOnPostgres;

    private final DelayedOutbox delayed;
    private final EngineClock clock;
    private OutboxFloor floor;

    public JdbcOutbox(Database database, String application, EngineClock clock) {
        this.clock = clock;
        this.floor = new OutboxFloor(database);
        this.database = database;
        this.application = application;
        this.guard = new OutboxGuard(database);
        String into = "insert into eda_outbox (application, created_at, ";
        String first = "?, " + guard.checkedTime();
        this.insertOne = into + MessageRows.COLUMNS + ") values (" + first + ", ?, ?, ?, ?, ?)";
        // PostgreSQL's relay never reads the rows, so they carry what it needs to choose their partitions.
        String withSpread = into + "spread, " + MessageRows.COLUMNS + ")";
        this.insertOneOnPostgres = withSpread + " values (" + first + ", ?, ?, ?, ?, ?, ?)";
        this.insertManyOnPostgres =
                withSpread + " select " + first + ", * from unnest(cast(? as integer[]), " + MessageRows.ARRAYS + ")";
        this.delayed = new DelayedOutbox(database, this);
    }

    @Override
    public Outlet outlet(Reader reader) {
        return new OutboxOutlet(database, this, delayed, reader, clock);
    }

    @Override
    public void releaseDue(Instant now) {
        delayed.release(now);
    }

    OutboxGuard guard() {
        return guard;
    }

    @Override
    public String name() {
        return application;
    }

    /** Inserts in order. That takes one statement, unless the events are very many or large. */
    void insert(Statements statements, List<Message> messages) {
        if (database.dialect() == Dialect.POSTGRESQL) {
            insertOnPostgres(statements, messages, "");
        } else {
            statements.batch(
                    insertOne,
                    messages.stream()
                            .map(message -> MessageRows.values(
                                    message, application, System.currentTimeMillis(), guard.schema()))
                            .toList());
        }
    }

    /** Ends the application's transaction on PostgreSQL, in the same round trip. If the insert fails, so does that. */
    void insertAndCommit(List<Message> messages) {
        insertOnPostgres(guard.joined(), messages, "; commit");
    }

    private void insertOnPostgres(Statements statements, List<Message> messages, String afterTheLast) {
        int from = 0;
        long bytes = 0;
        for (int i = 0; i < messages.size() - 1; i++) {
            bytes += messages.get(i).body().length;
            if (bytes >= MAX_STATEMENT_BYTES) {
                insertAtOnce(statements, messages.subList(from, i + 1), "");
                from = i + 1;
                bytes = 0;
            }
        }
        insertAtOnce(statements, messages.subList(from, messages.size()), afterTheLast);
    }

    private void insertAtOnce(Statements statements, List<Message> messages, String more) {
        long now = System.currentTimeMillis();
        if (messages.size() == 1) {
            statements.update(
                    insertOneOnPostgres + more,
                    MessageRows.values(
                            messages.get(0),
                            application,
                            now,
                            guard.schema(),
                            messages.get(0).spread()));
        } else {
            int[] spreads = messages.stream().mapToInt(Message::spread).toArray();
            statements.update(
                    insertManyOnPostgres + more,
                    MessageRows.arrays(messages, application, now, guard.schema(), spreads));
        }
    }

    /** One statement, since an idle instance asks every second. */
    @Override
    public Status status(boolean forRows) {
        return database.own()
                .query(
                        "select (select min(id) from eda_outbox where application = ? and 1 = ?),"
                                + " (select min(due_at) from eda_delayed where application = ?)",
                        (row, n) -> new Status(
                                row.getLong(1) != 0, row.getLong(2) == 0 ? null : Instant.ofEpochMilli(row.getLong(2))),
                        application,
                        forRows ? 1 : 0,
                        application)
                .get(0);
    }

    /**
     * Sends the oldest visible rows and deletes exactly those. There is no lower bound on the id, because a row can
     * commit after one with a higher id. The caller holds the lock, in a transaction.
     */
    public Forwarder.Round forward(Consumer<List<Message>> send, int max) {
        Batch batch = read("", List.of(), max);
        if (!batch.ids().isEmpty()) {
            send.accept(batch.messages());
            delete(batch.ids());
        }
        return new Forwarder.Round(batch.ids().size(), batch.full());
    }

    @Override
    public Batch oldest(Set<String> exceptDestinations, int max) {
        String condition = "";
        List<Object> values = new ArrayList<>();
        if (floor.value() > 0) {
            condition += " and id > " + OutboxFloor.BOUND;
            values.addAll(List.of(floor.epoch(), floor.value()));
        }
        if (!exceptDestinations.isEmpty()) {
            condition += " and not (destination in (?))";
            values.add(exceptDestinations);
        }
        return read(condition, values, max);
    }

    @Override
    public void passed(Batch batch) {
        if (database.dialect() == Dialect.POSTGRESQL) {
            floor.afterRound(batch.ids().get(batch.ids().size() - 1), batch.full());
        }
    }

    @Override
    public void rewind() {
        floor = new OutboxFloor(database);
    }

    @Override
    public long newest(Set<String> destinations, long upTo) {
        return database.own()
                .number(
                        "select max(id) from eda_outbox where application = ? and id <= ? and destination in (?)",
                        application,
                        upTo,
                        destinations);
    }

    @Override
    public Batch oldestOf(String destination) {
        return read(" and destination = ?", List.of(destination), 1);
    }

    @Override
    public void delete(List<Long> ids) {
        if (database.dialect() == Dialect.POSTGRESQL) {
            // The primary key starts with the application there.
            database.own().update("delete from eda_outbox where application = ? and id in (?)", application, ids);
        } else {
            database.inTransaction(() -> database.own().deleteByIds("eda_outbox", "id", ids));
        }
    }

    private Batch read(String condition, List<Object> values, int max) {
        MessageRows.Page<Integer> page = MessageRows.read(
                database.own(),
                "select id, " + MessageRows.SELECT + " from eda_outbox where application = ?" + condition
                        + " order by id limit ?",
                ids -> database.own()
                        .query(
                                "select id, body from eda_outbox where application = ? and id in (?)",
                                MessageRows.BODY,
                                application,
                                ids),
                (row, n) -> n,
                Stream.of(List.of(application), values, List.of(max))
                        .flatMap(List::stream)
                        .toArray());
        return new Batch(page.ids(), page.messages(), page.cut() || page.rows().size() == max);
    }
}
