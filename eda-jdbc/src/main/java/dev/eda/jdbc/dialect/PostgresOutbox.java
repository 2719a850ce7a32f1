package dev.eda.jdbc.dialect;

import dev.eda.jdbc.Database;
import dev.eda.jdbc.DeferredWrite;
import dev.eda.jdbc.MessageRows;
import dev.eda.jdbc.Statements;
import dev.eda.jdbc.outbox.JdbcOutbox;
import dev.eda.spi.TransactionInfo;
import dev.eda.transport.Message;
import dev.eda.workers.Workers;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The outbox with PostgreSQL's fast paths: inserts of arrays, packed rows, a commit in the same round trip, and a watermark. */
final class PostgresOutbox extends JdbcOutbox {

    /** PostgreSQL refuses a message over 1 GB, and the driver copies an array before sending it. */
    private static final long MAX_STATEMENT_BYTES = 8 << 20;

    /** Smaller rows aren't compressed, so packing them would save little. */
    private static final int FEWEST_TO_PACK = 4;

    /** The relay moves whole rows, and other instances wait for it meanwhile. */
    private static final int MAX_STATEMENT_EVENTS = 2_000;

    private final Database database;
    private final String insertOne;
    private final String insertMany;
    private final String insertPacked;
    private final boolean isForTheLog;
    private final OutboxWatermark watermark;

    PostgresOutbox(Database database, String application, Workers workers) {
        super(database, application, workers);
        this.database = database;
        this.watermark = new OutboxWatermark(database, workers.every(OutboxWatermark.LOOK_EVERY));
        // PostgresForwarder never reads the rows, so they carry the spread by which it chooses their partitions.
        String into = "insert into eda_outbox (application, created_at, spread, " + MessageRows.COLUMNS + ")";
        String first = "?, " + guard().checkedTime();
        this.insertOne = into + " values (" + first + ", ?, ?, ?, ?, ?, ?)";
        this.insertMany =
                into + " select " + first + ", * from unnest(cast(? as integer[]), " + MessageRows.ARRAYS + ")";
        this.insertPacked =
                "insert into eda_outbox (application, created_at, spread, event_type, event_id, destination, packed_bytes, "
                        + PostgresPackedRows.ARRAYS + ") values (" + first
                        + ", 0, '', '', ?, ?, cast(? as integer[]), cast(? as text[]),"
                        + " cast(? as text[]), cast(? as text[]), cast(? as bytea[]))";
        this.isForTheLog = application.indexOf(':') < 0;
    }

    @Override
    protected void insert(Statements statements, List<Message> messages) {
        insertInParts(statements, messages, statements::update);
    }

    /** The driver sees that the transaction has ended, and sends nothing for the transaction manager's commit. */
    @Override
    protected void insertLast(TransactionInfo transaction, List<Message> messages) {
        Statements statements = guard().committing();
        insertInParts(statements, messages, (insert, values) -> {
            String sql = insert + "; commit";
            DeferredWrite write = (DeferredWrite) transaction.takeLastWrite();
            if (write != null) {
                write.runBefore(statements, sql, values);
            } else {
                statements.update(sql, values);
            }
        });
    }

    private void insertInParts(
            Statements statements, List<Message> messages, BiConsumer<String, @Nullable Object[]> runLast) {
        int from = 0;
        long bytes = 0;
        for (int i = 0; i < messages.size() - 1; i++) {
            bytes += messages.get(i).body().length;
            if (bytes >= MAX_STATEMENT_BYTES || i + 1 - from == MAX_STATEMENT_EVENTS) {
                insertAtOnce(messages.subList(from, i + 1), statements::update);
                from = i + 1;
                bytes = 0;
            }
        }
        insertAtOnce(messages.subList(from, messages.size()), runLast);
    }

    private void insertAtOnce(List<Message> messages, BiConsumer<String, @Nullable Object[]> run) {
        long now = createdAt();
        if (messages.size() == 1) {
            Message only = messages.get(0);
            run.accept(insertOne, MessageRows.values(only, name(), now, guard().schema(), only.spread()));
            return;
        }
        int[] spreads = messages.stream().mapToInt(Message::spread).toArray();
        if (canPack(messages)) {
            run.accept(
                    insertPacked,
                    MessageRows.arraysWithoutDestination(
                            messages,
                            name(),
                            now,
                            guard().schema(),
                            messages.get(0).destination(),
                            messages.stream()
                                    .mapToLong(message -> message.body().length)
                                    .sum(),
                            spreads));
        } else {
            run.accept(insertMany, MessageRows.arrays(messages, name(), now, guard().schema(), spreads));
        }
    }

    /** A broker confirms and refuses events one by one, so each of its events needs a row. */
    private boolean canPack(List<Message> messages) {
        String destination = messages.get(0).destination();
        return isForTheLog
                && messages.size() >= FEWEST_TO_PACK
                && messages.stream().allMatch(message -> message.destination().equals(destination));
    }

    @Override
    protected String lowerBound(List<Object> parameters) {
        if (watermark.value() == 0) {
            return "";
        }
        parameters.addAll(List.of(watermark.epoch(), watermark.value()));
        return " and id > " + OutboxWatermark.BOUND;
    }

    /** The index is partial, so that events for the log don't pay for it. A broker's outbox has a colon in its name. */
    @Override
    protected String rowsByDestination() {
        return super.rowsByDestination() + " and strpos(application, ':') > 0";
    }

    @Override
    public void passed(Batch batch) {
        watermark.afterRound(batch.ids().get(batch.ids().size() - 1), batch.full());
    }

    @Override
    public void rewind() {
        watermark.reset();
    }

    /** It is one statement, and so needs no transaction. */
    @Override
    public void delete(List<Long> ids) {
        database.dialect().deleteOwned(database.own(), "eda_outbox", "application", name(), "id", ids);
    }
}
