package dev.eda.jdbc.store;

import dev.eda.jdbc.Database;
import dev.eda.jdbc.KeyConnection;
import dev.eda.privacy.SubjectKeyStore;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;
import org.springframework.jdbc.core.RowMapper;

/** One namespace's keys, in {@code eda_key}. */
public final class JdbcKeyStore implements SubjectKeyStore {

    private static final String SELECT = "select id, subject, wrapped from eda_key where namespace = ? and ";
    private static final RowMapper<Row> ROW = (row, n) -> new Row(row.getString(1), row.getString(2), row.getString(3));

    /** A row gets its time before it commits, and no statement may take as long as this. */
    private static final long OVERLAP_MILLIS = 60_000;

    private final KeyConnection connection;
    private final String namespace;

    // Only the thread that has the connection touches these.
    private long askedAt;
    private Set<String> reported = Set.of();

    public JdbcKeyStore(Database database, String namespace, Executor cleanThreads) {
        this.connection = new KeyConnection(database, cleanThreads);
        this.namespace = namespace;
        this.askedAt = connection.use(sql -> sql.number("select {now}"));
    }

    @Override
    public Optional<Row> find(String id) {
        return select("id = ?", namespace, id).stream().findFirst();
    }

    @Override
    public Optional<Row> findBySubject(String subject) {
        return select("subject = ?", namespace, subject).stream().findFirst();
    }

    private List<Row> select(String condition, Object... values) {
        return connection.use(sql -> sql.query(SELECT + condition, ROW, values));
    }

    @Override
    public boolean add(Row row) {
        return connection.use(sql -> sql.insertIfAbsent(
                "insert into eda_key (namespace, id, subject, wrapped) values (?, ?, ?, ?)",
                namespace,
                row.id(),
                row.subject(),
                row.wrapped()));
    }

    @Override
    public boolean destroy(String subject) {
        connection.validate();
        return connection.use(sql -> sql.update(
                        "update eda_key set wrapped = null, subject = id, destroyed_at = {now} where namespace = ? and subject = ?",
                        namespace,
                        subject)
                > 0);
    }

    /** It is the first call after any idle time. */
    @Override
    public Set<String> newlyDestroyed() {
        connection.validate();
        return connection.use(sql -> {
            long now = sql.number("select {now}");
            // The database's clock may have been set back.
            Set<String> recent = Set.copyOf(sql.strings(
                    "select id from eda_key where namespace = ? and destroyed_at >= ?",
                    namespace,
                    Math.min(askedAt, now) - OVERLAP_MILLIS));
            Set<String> fresh = new HashSet<>(recent);
            fresh.removeAll(reported);
            reported = recent;
            askedAt = now;
            return fresh;
        });
    }

    @Override
    public List<Row> wrappedOtherwise(Set<String> prefixes, String afterId, int limit) {
        StringBuilder condition = new StringBuilder("id > ? and wrapped is not null");
        List<Object> values = new ArrayList<>(List.of(namespace, afterId));
        for (String prefix : prefixes) {
            condition.append(" and left(wrapped, ").append(prefix.length()).append(") <> ?");
            values.add(prefix);
        }
        connection.validate();
        return select(condition + " order by id limit " + limit, values.toArray());
    }

    @Override
    public void rewrap(String id, String wrapped) {
        connection.use(sql -> sql.update(
                "update eda_key set wrapped = ? where namespace = ? and id = ? and wrapped is not null",
                wrapped,
                namespace,
                id));
    }

    @Override
    public void close() {
        connection.close();
    }
}
