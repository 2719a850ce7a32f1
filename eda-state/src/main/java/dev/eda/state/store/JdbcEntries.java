package dev.eda.state.store;

import dev.eda.EventEnvelope;
import dev.eda.jdbc.Database;
import dev.eda.jdbc.MessageRows;
import dev.eda.jdbc.Statements;
import dev.eda.transport.Message;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Entries in tables. Writers queue on the store's row, so sequences commit in order. */
final class JdbcEntries implements Entries {

    private final Database database;
    private final Statements sql;
    private final StoredForm form;

    JdbcEntries(Database database, StoredForm form) {
        this.database = database;
        this.sql = database.own();
        this.form = form;
    }

    JdbcEntries createIfAbsent(String namespace) {
        sql.insertIfAbsent(
                "insert into eda_store (store, namespace, counter, positions) values (?, ?, 0, ?)",
                form.store(),
                namespace,
                StoredForm.json(Map.of()));
        return this;
    }

    @Override
    public Head head() {
        return sql.query(
                        "select counter, positions from eda_store where store = ?",
                        (row, n) -> StoredForm.head(row.getLong(1), row.getBytes(2)),
                        form.store())
                .get(0);
    }

    @Override
    public Set<String> inUse(List<String> terms) {
        return form.inUse(
                terms,
                digests -> sql.query(
                        "select term from eda_store_term where term in (?)", (row, n) -> row.getString(1), digests));
    }

    @Override
    public boolean apply(long counter, Change change) {
        return database.transaction(() -> {
            if (sql.update(
                            "update eda_store set counter = ?, positions = ? where store = ? and counter = ?",
                            change.next().counter(),
                            StoredForm.json(change.next().positions()),
                            form.store(),
                            counter)
                    == 0) {
                return false;
            }
            change.removed().forEach(this::remove);
            add(change.added());
            return true;
        });
    }

    private void remove(String term) {
        for (List<Long> found = sequences(term, 0);
                !found.isEmpty();
                found = sequences(term, found.get(found.size() - 1))) {
            List<@Nullable Object[]> terms = new ArrayList<>();
            sql.query(
                            "select seq, label from eda_store_entry where store = ? and seq in (?)",
                            MessageRows.BODY,
                            form.store(),
                            found)
                    .forEach(row -> StoredForm.label(row.getValue())
                            .terms()
                            .forEach(digest -> terms.add(new Object[] {digest, row.getKey()})));
            database.dialect().deleteByKeys(sql, "eda_store_term", List.of("term", "seq"), terms);
            database.dialect()
                    .deleteByKeys(
                            sql,
                            "eda_store_entry",
                            List.of("store", "seq"),
                            found.stream()
                                    .map(sequence -> new Object[] {form.store(), sequence})
                                    .toList());
        }
    }

    private void add(List<Filed> added) {
        List<@Nullable Object[]> entries = new ArrayList<>();
        List<@Nullable Object[]> terms = new ArrayList<>();
        for (Filed filed : added) {
            long sequence = filed.entry().sequence();
            EventEnvelope event = filed.entry().event();
            StoredForm.Label label = form.labelOf(filed);
            entries.add(MessageRows.values(
                    Message.of(event, form.serializer().serialize(event)),
                    form.store(),
                    sequence,
                    StoredForm.json(label)));
            label.terms().forEach(digest -> terms.add(new Object[] {digest, sequence}));
        }
        sql.insertAll("eda_store_entry (store, seq, label, " + MessageRows.COLUMNS + ")", entries);
        sql.insertAll("eda_store_term (term, seq)", terms);
    }

    /** In two queries, since a planner may turn a join into a scan of the store. */
    @Override
    public Page read(String term, long afterSequence) {
        List<Long> found = sequences(term, afterSequence);
        if (found.isEmpty()) {
            return new Page(List.of(), false);
        }
        String these = " from eda_store_entry where store = ? and seq in (?)";
        MessageRows.Page<byte[]> page = MessageRows.read(
                sql,
                "select seq, " + MessageRows.SELECT + ", label" + these + " order by seq",
                large -> sql.query("select seq, body" + these, MessageRows.BODY, form.store(), large),
                (row, n) -> row.getBytes("label"),
                form.store(),
                found);
        if (page.rows().isEmpty()) {
            // They were erased between the queries.
            return read(term, afterSequence);
        }
        return new Page(
                page.rows().stream()
                        .map(row ->
                                form.entry(row.id(), row.extra(), row.message().body()))
                        .toList(),
                page.cut() || found.size() == PAGE);
    }

    private List<Long> sequences(String term, long after) {
        return sql.longs(
                "select seq from eda_store_term where term = ? and seq > ? order by seq limit " + PAGE,
                form.digest(term),
                after);
    }
}
