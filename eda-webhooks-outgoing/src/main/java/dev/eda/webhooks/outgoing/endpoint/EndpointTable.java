package dev.eda.webhooks.outgoing.endpoint;

import dev.eda.jdbc.Database;
import dev.eda.jdbc.Statements;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/** One application's endpoints. Changes take turns at a row's lock, so they become visible in the order of their revisions. */
public record EndpointTable(Database database, String application) {
    /** The endpoint is null if it has been deleted. */
    record Change(String id, long revision, @Nullable StoredEndpoint endpoint) {}

    List<Change> changesAfter(long revision) {
        return read("revision > ? order by revision", revision);
    }

    private List<Change> read(String condition, Object value) {
        return database.own()
                .query(
                        "select id, revision, content from eda_outgoing_endpoint where application = ? and "
                                + condition,
                        (row, n) -> {
                            byte[] content = row.getBytes(3);
                            return new Change(
                                    row.getString(1),
                                    row.getLong(2),
                                    content == null
                                            ? null
                                            : JsonMapper.shared().readValue(content, StoredEndpoint.class));
                        },
                        application,
                        value);
    }

    /** To be called once, before the first change. */
    public void register() {
        database.own()
                .insertIfAbsent("insert into eda_outgoing_revision (application, revision) values (?, 0)", application);
    }

    /** Replaces a row, where nothing stands for no endpoint, and returns whether that has changed it. */
    public boolean change(String id, UnaryOperator<Optional<StoredEndpoint>> change) {
        return database.transaction(() -> {
            Statements sql = database.own();
            // With the time in it, a revision still rises after a failover that has lost the last commits.
            sql.update(
                    "update eda_outgoing_revision set revision = greatest(revision + 1, {now}) where application = ?",
                    application);
            List<Change> rows = read("id = ?", id);
            Optional<StoredEndpoint> before = rows.stream().findFirst().map(Change::endpoint);
            Optional<StoredEndpoint> after = change.apply(before);
            if (after.equals(before)) {
                return false;
            }
            sql.update(
                    rows.isEmpty()
                            ? "insert into eda_outgoing_endpoint (revision, content, application, id) values (?, ?, ?, ?)"
                            : "update eda_outgoing_endpoint set revision = ?, content = ? where application = ? and id = ?",
                    sql.number("select revision from eda_outgoing_revision where application = ?", application),
                    after.map(JsonMapper.shared()::writeValueAsBytes).orElse(null),
                    application,
                    id);
            return true;
        });
    }

    /** Removes the rows of deleted endpoints, once every instance has long seen them. */
    public void prune() {
        database.own()
                .update(
                        "delete from eda_outgoing_endpoint where application = ? and content is null and revision < {now} - ?",
                        application,
                        Duration.ofDays(7).toMillis());
    }
}
