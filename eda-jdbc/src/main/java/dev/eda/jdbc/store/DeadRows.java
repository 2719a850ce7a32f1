package dev.eda.jdbc.store;

import dev.eda.DeadLetterFilter;
import dev.eda.Timestamps;
import dev.eda.jdbc.Database;
import dev.eda.jdbc.MessageRows;
import dev.eda.store.Cause;
import dev.eda.store.Inspection;
import dev.eda.store.ParkedEvent;
import dev.eda.store.Receipts;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Finds, counts and revives those of a group's parked rows that are dead letters. */
record DeadRows(Database database, String group) {

    List<ParkedEvent> page(DeadLetterFilter filter, long afterId, int max) {
        List<Object> values = new ArrayList<>();
        String where = where(filter, values);
        values.addAll(List.of(afterId, max));
        return ParkedRows.read(database.slow(), where + " and id > ? order by id limit ?", values.toArray());
    }

    List<Long> ids(DeadLetterFilter filter, long afterId, int max) {
        List<Object> values = new ArrayList<>();
        String where = where(filter, values);
        values.addAll(List.of(afterId, max));
        return database.slow()
                .longs(
                        "select id from eda_parked where " + where + " and id > ? order by id limit ?",
                        values.toArray());
    }

    List<Cause> causes(DeadLetterFilter filter) {
        Map<List<String>, Cause> causes = new HashMap<>();
        // Listener by listener, so that one with very many doesn't hide the others.
        List<String> listeners = filter.listenerId() != null
                ? List.of(filter.listenerId())
                : database.slow()
                        .distinct(
                                "listener",
                                "eda_parked where consumer_group = ? and state = 'DEAD'",
                                " order by consumer_group, state, listener",
                                group);
        listeners.forEach(id -> causes(filter.listener(id), "count(*), min(failed_at)", "failed_at", "")
                .forEach(cause -> cause.addTo(causes)));
        // Those that have been replayed failed first at an earlier time. Asking apart lets an index answer for all the
        // others.
        causes(filter, "0, min(first_failed_at)", "failed_at, first_failed_at", " and first_failed_at > 0").stream()
                .filter(cause -> causes.containsKey(List.of(cause.listenerId(), cause.exceptionClass())))
                .forEach(cause -> cause.addTo(causes));
        return List.copyOf(causes.values());
    }

    private List<Cause> causes(DeadLetterFilter filter, String countAndFirst, String times, String condition) {
        List<Object> values = new ArrayList<>();
        String where = where(filter, values) + condition;
        return database.slow()
                .query(
                        "select listener, exception_class, " + countAndFirst
                                + ", max(failed_at) from (select listener, exception_class, " + times
                                + " from eda_parked where " + where + " limit " + Inspection.MAX_COUNT
                                + ") counted group by listener, exception_class",
                        (row, n) -> new Cause(
                                row.getString(1),
                                row.getString(2),
                                row.getLong(3),
                                Instant.ofEpochMilli(row.getLong(4)),
                                Instant.ofEpochMilli(row.getLong(5))),
                        values.toArray());
    }

    List<String> types() {
        return database.slow()
                .strings(
                        "select distinct event_type from (select event_type from eda_parked where consumer_group = ? and state = 'DEAD' limit "
                                + Inspection.MAX_COUNT + ") some_rows",
                        group);
    }

    long count(DeadLetterFilter filter) {
        List<Object> values = new ArrayList<>();
        String where = where(filter, values);
        return database.slow().number("select count(*) from eda_parked where " + where, values.toArray());
    }

    private String where(DeadLetterFilter filter, List<Object> values) {
        StringJoiner where = new StringJoiner(" and ").add("state = 'DEAD'");
        BiConsumer<String, @Nullable Object> require = (test, value) -> {
            if (value != null) {
                where.add(test);
                // No stored name has a NUL, and PostgreSQL would refuse it.
                values.add(value instanceof String text ? text.replace('\0', '\1') : value);
            }
        };
        require.accept("consumer_group = ?", group);
        require.accept("listener = ?", filter.listenerId());
        require.accept("event_type = ?", filter.eventType());
        require.accept("destination = ?", filter.destination());
        require.accept("tenant = ?", filter.tenant());
        if (filter.key() != null) {
            where.add(MessageRows.isOfAnyTenant("event_key", filter.key().replace('\0', '\1'), values));
        }
        require.accept("exception_class = ?", filter.exceptionClass());
        require.accept("failed_at >= ?", ceiling(filter.from()));
        require.accept("failed_at < ?", ceiling(filter.until()));
        return where.toString();
    }

    private static @Nullable Long ceiling(@Nullable Instant time) {
        return time == null ? null : Timestamps.millisNotBefore(time);
    }

    int revive(List<Long> ids, ParkedEvent.State state) {
        AtomicInteger revived = new AtomicInteger();
        database.inTransaction(() -> {
            revived.set(database.own()
                    .update(
                            "update eda_parked set state = ?, due_at = 0, attempts = 0, crashes = 0, replayed = true, first_failed_at = coalesce(first_failed_at, failed_at) where id in (?) and consumer_group = ? and state = 'DEAD'",
                            state.name(),
                            ids,
                            group));
            if (state == ParkedEvent.State.DISCARDED) {
                noteDiscards(ids);
            }
        });
        return revived.get();
    }

    /** The rows will go, and their events would then look as if they had been handled. Only a real group's notes would be pruned. */
    private void noteDiscards(List<Long> ids) {
        String rows =
                " from eda_parked p where id in (?) and consumer_group = ? and state = 'DISCARDED' and exception_class is not null";
        if (database.own().exists("eda_roster where consumer_group = ?", group)) {
            for (String listenerId : database.own().strings("select distinct listener" + rows, ids, group)) {
                String note = Receipts.ofDiscard(listenerId);
                database.own()
                        .update(
                                "insert into eda_receipt (event_id, listener, consumer_group, created_at) select event_id, ?, consumer_group, {now}"
                                        + rows
                                        + " and listener = ? and not exists (select 1 from eda_receipt r where r.event_id = p.event_id and r.listener = ? and r.consumer_group = p.consumer_group)",
                                note,
                                ids,
                                group,
                                listenerId,
                                note);
            }
        }
    }
}
