package dev.eda.cqrs.store;

import dev.eda.Digest;
import dev.eda.jdbc.Database;
import dev.eda.jdbc.MessageRows;
import dev.eda.jdbc.Statements;
import dev.eda.workers.Workers;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.Assert;

/** MySQL and H2, where each stream has a row to lock. That row is read as it is now, whatever the transaction's snapshot. */
final class RowLockingStreamStore extends JdbcStreamStore {

    private static final int TRIES = 100;

    private final BiConsumer<Statements, String> createHeadIfMissing;

    RowLockingStreamStore(
            Database database, String namespace, Workers workers, BiConsumer<Statements, String> createHeadIfMissing) {
        super(database, namespace, workers);
        this.createHeadIfMissing = createHeadIfMissing;
    }

    @Override
    public void lock(String key) {
        lockRow(Digest.of("key", scoped(key)));
    }

    @Override
    public Head lockStream(String stream) {
        return lockRow(rowOf(stream));
    }

    private Head lockRow(String name) {
        Statements sql = database.queuing();
        createHeadIfMissing.accept(sql, name);
        return sql.query(
                        "select version, event_id from eda_head where name = ? for update",
                        (row, n) -> new Head(row.getLong(1), row.getString(2)),
                        name)
                .get(0);
    }

    private String rowOf(String stream) {
        return Digest.of("stream", scoped(stream));
    }

    @Override
    public void insert(List<Row> rows) {
        Map<String, Row> last = new HashMap<>();
        for (Row row : rows) {
            insert(row);
            last.put(row.stream(), row);
        }
        last.forEach((stream, row) -> database.queuing()
                .update(
                        "update eda_head set version = ?, event_id = ? where name = ?",
                        row.version(),
                        row.message().eventId(),
                        rowOf(stream)));
    }

    /** The insert is refused if a reader's filler has taken the id that it drew, and the next try draws another. */
    private void insert(Row row) {
        for (int tries = 1;
                !database.queuing()
                        .insertIfAbsent(
                                "insert into eda_event (" + COLUMNS + ") values (?, ?, ?, ?, ?, ?, ?)",
                                MessageRows.values(row.message(), scoped(row.stream()), row.version()));
                tries++) {
            Assert.state(tries < TRIES, "The event store already has that version of the stream");
        }
    }

    /** A caller's REPEATABLE READ transaction may not see what was committed before it got the lock. */
    @Override
    public List<Row> read(String stream, long afterVersion) {
        List<Row> rows = super.read(stream, afterVersion);
        return rows.isEmpty() && TransactionSynchronizationManager.isActualTransactionActive()
                ? read(database.own(), stream, afterVersion)
                : rows;
    }

    /** MySQL and H2 have a lock time-out by default. */
    @Override
    String lockTimeoutSql() {
        return "";
    }
}
