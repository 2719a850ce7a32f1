package dev.eda.jdbc.outbox;

import dev.eda.Digest;
import dev.eda.EventEnvelope;
import dev.eda.Timestamps;
import dev.eda.jdbc.Database;
import dev.eda.jdbc.MessageRows;
import dev.eda.jdbc.Statements;
import dev.eda.spi.Cron;
import dev.eda.spi.Timers;
import dev.eda.transport.Message;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.ConcurrencyFailureException;
import org.springframework.util.StringUtils;

/**
 * One outbox's delayed events and timers. A timer's row has a hash of its name as its primary key, since MySQL would
 * lock the neighbours of an entry in any other unique index, and transactions would deadlock on unrelated timers.
 */
record DelayedRows(Database database, String outbox, OutboxGuard guard) {

    private static final int DUE_BATCH = 500;
    private static final int MAX_TRIES = 3;
    private static final String SELECT =
            "select id, " + MessageRows.SELECT + ", due_at, timer, cron from eda_delayed where application = ? and ";
    private static final Message PLACEHOLDER = new Message("", null, "", "", new byte[0]);

    private record Schedule(
            long dueMillis,
            @Nullable String timer,
            @Nullable Cron cron) {}

    void add(Statements sql, Message message, Instant due) {
        sql.update(
                "insert into eda_delayed (application, due_at, " + MessageRows.COLUMNS + ") values (?, "
                        + guard.checkedTime() + ", ?, ?, ?, ?, ?)",
                MessageRows.values(message, outbox, Timestamps.millisNotBefore(due), guard.schema()));
    }

    void set(Statements sql, String timer, Instant due, @Nullable Cron cron, Message message) {
        String schedule = cron == null ? "" : cron.toString();
        long millis = Math.max(1, Timestamps.millisNotBefore(due));
        // MySQL assigns from left to right, so the due time comes before the expression that it depends on.
        String replace =
                "update eda_delayed set due_at = case when cron = ? and cron <> '' then due_at else ? end, cron = ?, application = ?, "
                        + MessageRows.COLUMNS.replace(",", " = ?,") + " = ? where id = ? and timer = ?";
        @Nullable
        Object[] values = Stream.concat(
                        Arrays.stream(MessageRows.values(message, schedule, millis, schedule, outbox)),
                        Stream.of(idOf(timer), timer))
                .toArray();
        // The old timer may fire between the two statements.
        for (int i = 0; i < MAX_TRIES; i++) {
            if (insert(sql, timer, timer, millis, schedule, message) || sql.update(replace, values) > 0) {
                return;
            }
        }
        throw new ConcurrencyFailureException("The timer's row could be neither added nor changed");
    }

    boolean cancel(Statements sql, String timer) {
        boolean needsRow = database.dialect().locksGaps();
        if (needsRow) {
            insert(sql, timer, "", Long.MAX_VALUE, "", PLACEHOLDER);
        }
        String delete = "delete from eda_delayed where id = ? and timer = ?";
        boolean found = sql.update(delete, idOf(timer), timer) > 0;
        if (needsRow && !found) {
            sql.update(delete, idOf(timer), "");
        }
        return found;
    }

    private boolean insert(Statements sql, String timer, String storedName, long millis, String cron, Message message) {
        return database.dialect()
                .insertUnlessPresent(
                        sql,
                        "insert into eda_delayed (id, timer, cron, application, due_at, " + MessageRows.COLUMNS
                                + ") values (?, ?, ?, ?, " + guard.checkedTime() + ", ?, ?, ?, ?, ?)",
                        "id",
                        MessageRows.values(message, idOf(timer), storedName, cron, outbox, millis, guard.schema()));
    }

    /** It leaves out what precedes the application in the outbox's name, so that a timer can move to another provider. */
    private long idOf(String timer) {
        String application = outbox.substring(outbox.lastIndexOf(':', outbox.indexOf('/')) + 1);
        return ByteBuffer.wrap(Base64.getUrlDecoder().decode(Digest.of(application, timer)))
                        .getLong()
                | Long.MIN_VALUE;
    }

    /** Removes some of the rows that are due or moves them to their next time, and returns their events. It needs a transaction. */
    List<Message> takeDue(Instant now, BiFunction<Message, Instant, Message> atCronTime) {
        Statements sql = database.own();
        List<Message> events = new ArrayList<>();
        List<Long> finished = new ArrayList<>();
        for (MessageRows.Row<Schedule> row : read(
                sql,
                "due_at <= ? order by due_at, id limit " + DUE_BATCH
                        + database.dialect().forUpdateSkipLocked(),
                List.of(now.toEpochMilli()))) {
            Cron cron = row.extra().cron();
            Instant time = Instant.ofEpochMilli(row.extra().dueMillis());
            Instant again = cron == null ? null : cron.next(time);
            events.add(cron == null ? row.message() : atCronTime.apply(row.message(), time));
            if (again == null) {
                finished.add(row.id());
            } else {
                sql.update("update eda_delayed set due_at = ? where id = ?", again.toEpochMilli(), row.id());
            }
        }
        sql.deleteByIds("eda_delayed", "id", finished);
        return events;
    }

    List<Timers.Waiting> list(
            @Nullable String tenant, Timers.Position after, int max, Function<Message, EventEnvelope> read) {
        List<Object> values = new ArrayList<>(List.of(after.dueMillis(), after.dueMillis(), after.sequence()));
        String where = "due_at >= ? and (due_at > ? or id > ?)"
                + (tenant == null ? "" : " and " + MessageRows.isOfTenant(tenant, values));
        return read(database.slow(), where + " order by due_at, id limit " + max, values).stream()
                .map(row -> new Timers.Waiting(
                        new Timers.Position(row.extra().dueMillis(), row.id()),
                        row.extra().timer(),
                        row.extra().cron(),
                        read.apply(row.message())))
                .toList();
    }

    private List<MessageRows.Row<Schedule>> read(Statements sql, String rest, List<Object> values) {
        return MessageRows.read(
                        sql,
                        SELECT + rest,
                        "select id, body from eda_delayed where id in (?)",
                        (row, n) -> {
                            String cron = row.getString("cron");
                            return new Schedule(
                                    row.getLong("due_at"),
                                    row.getString("timer"),
                                    StringUtils.hasLength(cron) ? Cron.parse(cron) : null);
                        },
                        Stream.concat(Stream.of(outbox), values.stream()).toArray())
                .rows();
    }
}
