package dev.eda.jdbc.outbox;

import dev.eda.Digest;
import dev.eda.jdbc.Database;
import dev.eda.jdbc.MessageRows;
import dev.eda.jdbc.Statements;
import dev.eda.jdbc.store.JdbcReceipts;
import dev.eda.spi.PublishTarget;
import dev.eda.spi.TransactionInfo;
import dev.eda.store.OutboxStore;
import dev.eda.transport.Message;
import dev.eda.workers.Workers;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DuplicateKeyException;

/** One application's outbox rows and delayed events for one provider, in standard SQL. A dialect may override what it can do faster. */
public class JdbcOutbox implements OutboxStore {

    /** The listener under which it keeps receipts for the rows that it takes over. */
    private static final String TAKEN_OVER = "eda.relay";

    private final Database database;
    private final String application;
    private final Workers workers;
    private final OutboxGuard guard;

    public JdbcOutbox(Database database, String application, Workers workers) {
        this.database = database;
        this.application = application;
        this.workers = workers;
        this.guard = new OutboxGuard(database, workers);
    }

    @Override
    public PublishTarget publishTarget(Reader reader) {
        return new OutboxWriter(database, this, reader, workers.clock());
    }

    DelayedRows delayed() {
        return new DelayedRows(database, application, guard);
    }

    /** The lock keeps two instances from moving a key's events side by side, and out of order. */
    @Override
    public int releaseDue(Instant now, BiFunction<Message, Instant, Message> atCronTime) {
        return database.underLogLock(() -> {
            List<Message> due = delayed().takeDue(now, atCronTime);
            if (!due.isEmpty()) {
                insert(database.own(), due);
            }
            return due.size();
        });
    }

    @Override
    public void takeOver(Batch batch) {
        Map<String, Message> byReceipt = new LinkedHashMap<>();
        for (int i = 0; i < batch.ids().size(); i++) {
            Message message = batch.messages().get(i);
            byReceipt.put(batch.ids().get(i) + "-" + Digest.of(message.eventId()), message);
        }
        while (!byReceipt.isEmpty()) {
            try {
                insertWithReceipts(byReceipt);
                return;
            } catch (DuplicateKeyException e) {
                if (!byReceipt
                        .keySet()
                        .removeAll(new JdbcReceipts(database, application, workers.clock())
                                .find(TAKEN_OVER, byReceipt.keySet()))) {
                    throw e;
                }
            }
        }
    }

    /** Another instance that has some of the same rows waits at the first of their receipts, so the order holds. */
    private void insertWithReceipts(Map<String, Message> byReceipt) {
        long now = workers.clock().now().toEpochMilli();
        database.inTransaction(() -> {
            database.own()
                    .insertAll(
                            "eda_receipt (event_id, listener, consumer_group, created_at)",
                            byReceipt.keySet().stream()
                                    .<@Nullable Object[]>map(id -> new Object[] {id, TAKEN_OVER, application, now})
                                    .toList());
            insert(database.own(), List.copyOf(byReceipt.values()));
        });
    }

    protected final OutboxGuard guard() {
        return guard;
    }

    @Override
    public String name() {
        return application;
    }

    /** The time by which a row's age is told, and which a test's clock therefore doesn't move. */
    protected final long createdAt() {
        return workers.systemTime().toEpochMilli();
    }

    /** Inserts in order. */
    protected void insert(Statements statements, List<Message> messages) {
        long now = createdAt();
        statements.insertAll(
                "eda_outbox (application, created_at, " + MessageRows.COLUMNS + ")",
                "?, " + guard.checkedTime() + ", ?, ?, ?, ?, ?",
                messages.stream()
                        .map(message -> MessageRows.values(message, application, now, guard.schema()))
                        .toList());
    }

    /** The same, as the last statement of the application's transaction. It may commit that in the same round trip. */
    protected void insertLast(TransactionInfo transaction, List<Message> messages) {
        insert(guard.joined(), messages);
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

    @Override
    public List<String> destinations() {
        return database.own().distinct("destination", rowsByDestination(), orderByDestination(), application);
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
