package dev.eda.jdbc.outbox;

import dev.eda.jdbc.Database;
import dev.eda.jdbc.MessageRows;
import dev.eda.jdbc.Statements;
import dev.eda.spi.EngineClock;
import dev.eda.spi.Message;
import dev.eda.spi.OutboxStore;
import dev.eda.spi.PublishTarget;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** One application's outbox rows for one provider, in standard SQL. A dialect may override what it can do faster. */
public class JdbcOutbox implements OutboxStore {

    private final Database database;
    private final String application;
    private final EngineClock clock;
    private final OutboxGuard guard;
    private final String insertOne;

    public JdbcOutbox(Database database, String application, EngineClock clock) {
        this.database = database;
        this.application = application;
        this.clock = clock;
        this.guard = new OutboxGuard(database);
        this.insertOne = "insert into eda_outbox (application, created_at, " + MessageRows.COLUMNS + ") values (?, "
                + guard.checkedTime() + ", ?, ?, ?, ?, ?)";
    }

    @Override
    public PublishTarget publishTarget(Reader reader) {
        return new OutboxWriter(database, this, new DelayedOutbox(database, this), reader, clock);
    }

    @Override
    public void releaseDue(Instant now) {
        new DelayedOutbox(database, this).release(now);
    }

    protected final OutboxGuard guard() {
        return guard;
    }

    @Override
    public String name() {
        return application;
    }

    /** Inserts in order. That takes one statement, unless the events are very many or large. */
    protected void insert(Statements statements, List<Message> messages) {
        statements.batch(
                insertOne,
                messages.stream()
                        .map(message ->
                                MessageRows.values(message, application, System.currentTimeMillis(), guard.schema()))
                        .toList());
    }

    /** The same, as the last statement of the application's transaction. It may commit that in the same round trip. */
    protected void insertLast(Statements statements, List<Message> messages) {
        insert(statements, messages);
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

    @Override
    public Batch oldest(int max) {
        List<Object> values = new ArrayList<>();
        return read("eda_outbox where application = ?" + lowerBound(values) + " order by id", values, max);
    }

    /** It takes one step through the index for each, since a {@code select distinct} would read every row. */
    @Override
    public List<String> destinations() {
        NavigableMap<Long, String> byOldestRow = new TreeMap<>();
        for (String last = ""; ; ) {
            List<Map.Entry<Long, String>> next = database.own()
                    .query(
                            "select id, destination from " + rowsByDestination() + " and destination >= ?"
                                    + orderByDestination() + " limit 1",
                            (row, n) -> Map.entry(row.getLong(1), row.getString(2)),
                            application,
                            Statements.after(last));
            if (next.isEmpty()) {
                return List.copyOf(byOldestRow.values());
            }
            last = next.get(0).getValue();
            byOldestRow.put(next.get(0).getKey(), last);
        }
    }

    private String orderByDestination() {
        return database.dialect().orderByIndex("application", "destination, id");
    }

    /** The table and the condition for this application, for a query that needs the index by destination. */
    protected String rowsByDestination() {
        return "eda_outbox" + database.dialect().indexHint("eda_outbox_destination_idx") + " where application = ?";
    }

    /**
     * A condition that skips ids which can't appear any more, and which adds its parameters to the given ones. There is
     * none by default, because a row can commit after one with a higher id.
     */
    protected String lowerBound(List<Object> parameters) {
        return "";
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
    public Batch oldestOf(String destination, int max) {
        // With an equality, the index by id would give the same order, and a planner might choose that one.
        return read(
                rowsByDestination() + " and destination >= ? and destination <= ?" + orderByDestination(),
                List.of(destination, destination),
                max);
    }

    @Override
    public void delete(List<Long> ids) {
        database.inTransaction(() -> database.own().deleteByIds("eda_outbox", "id", ids));
    }

    private Batch read(String rows, List<Object> values, int max) {
        MessageRows.Page<Integer> page = MessageRows.read(
                database.own(),
                "select id, " + MessageRows.SELECT + " from " + rows + " limit ?",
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
