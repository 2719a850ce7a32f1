package dev.eda.jdbc.log;

import dev.eda.jdbc.Database;
import dev.eda.transport.GroupAdmin;
import java.time.Instant;
import java.util.stream.Stream;

/** Operations on a group's cursors. */
record LogGroups(Database database, String namespace) implements GroupAdmin {

    @Override
    public boolean isReading(String group) {
        String live = " where consumer_group = ? and expires_at > {now}";
        return Stream.of("eda_member", "eda_cursor")
                .anyMatch(table -> database.slow().exists(table + live, Database.scoped(namespace, group)));
    }

    void moveTo(String group, Instant time) {
        database.slow()
                .update(
                        "update eda_cursor set pos = ?, owner = null, expires_at = 0 where consumer_group = ?",
                        LogPositions.lastBefore(database, time),
                        Database.scoped(namespace, group));
    }

    @Override
    public boolean copy(String from, String to) {
        database.inTransaction(() -> {
            retire(to);
            database.slow()
                    .update(
                            "insert into eda_cursor (consumer_group, part, namespace, pos, expires_at)"
                                    + " select ?, part, namespace, pos, 0 from eda_cursor where consumer_group = ?",
                            Database.scoped(namespace, to),
                            Database.scoped(namespace, from));
        });
        return true;
    }

    @Override
    public void retire(String group) {
        database.slow().update("delete from eda_cursor where consumer_group = ?", Database.scoped(namespace, group));
    }
}
