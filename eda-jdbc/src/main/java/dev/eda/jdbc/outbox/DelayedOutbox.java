package dev.eda.jdbc.outbox;

import dev.eda.jdbc.Database;
import dev.eda.jdbc.MessageRows;
import dev.eda.jdbc.Statements;
import dev.eda.spi.Message;
import java.time.Instant;

/** One application's events that wait for their {@code deliverAt}. */
final class DelayedOutbox {

    private static final int BATCH = 500;

    private final Database database;
    private final JdbcOutbox outbox;
    private final String application;

    DelayedOutbox(Database database, JdbcOutbox outbox) {
        this.database = database;
        this.outbox = outbox;
        this.application = outbox.name();
    }

    void insert(Statements statements, Message message, Instant due) {
        statements.update(
                "insert into eda_delayed (application, due_at, " + MessageRows.COLUMNS + ") values (?, "
                        + outbox.guard().checkedTime() + ", ?, ?, ?, ?, ?)",
                MessageRows.values(
                        message,
                        application,
                        Database.millisNotBefore(due),
                        outbox.guard().schema()));
    }

    /** Moves a batch of due events into the outbox. The lock keeps two instances from both doing so. */
    void release(Instant now) {
        database.underLogLock(() -> {
            MessageRows.Page<Integer> page = MessageRows.read(
                    database.own(),
                    "select id, " + MessageRows.SELECT
                            + " from eda_delayed where application = ? and due_at <= ? order by due_at, id limit ?",
                    "select id, body from eda_delayed where id in (?)",
                    (row, n) -> n,
                    application,
                    now.toEpochMilli(),
                    BATCH);
            if (!page.rows().isEmpty()) {
                outbox.insert(database.own(), page.messages());
                database.own().deleteByIds("eda_delayed", "id", page.ids());
            }
            return page;
        });
    }
}
