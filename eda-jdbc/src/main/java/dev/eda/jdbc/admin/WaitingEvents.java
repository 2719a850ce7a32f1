package dev.eda.jdbc.admin;

import dev.eda.jdbc.Database;
import dev.eda.jdbc.MessageRows;
import dev.eda.jdbc.PackedRows;
import dev.eda.jdbc.Statements;
import dev.eda.store.Pages;
import dev.eda.transport.Message;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Reads the events of some types that have yet to be handled, a page at a time and only as far as they are asked for. */
record WaitingEvents(Statements sql, PackedRows packed, String namespace, Set<String> types) {

    private static final int PAGE = 500;

    /** Upstream first, so that an event that moves on meanwhile is found further down. */
    Stream<Message> of(Map<String, Boolean> groups) {
        List<Supplier<Stream<Message>>> places = new ArrayList<>();
        for (String table : List.of("eda_delayed", "eda_outbox")) {
            new Owners(sql, namespace)
                    .in(table, "application")
                    .forEach(application ->
                            places.add(() -> rows(table, "id", Long.MIN_VALUE, "application = ?", application)));
        }
        new Owners(sql, namespace)
                .in("eda_outbox", "application")
                .forEach(application -> places.add(() -> packed.events(sql, application, types)));
        groups.forEach((name, beginsAtTheOldest) -> {
            String group = Database.scoped(namespace, name);
            places.add(() -> unread(group, beginsAtTheOldest));
            places.add(() -> rows("eda_parked", "id", 0, "state <> 'DISCARDED' and consumer_group = ?", group));
        });
        return places.stream().flatMap(Supplier::get);
    }

    private Stream<Message> unread(String group, boolean beginsAtTheOldest) {
        long lowest = sql.number("select coalesce(min(pos), -1) from eda_cursor where consumer_group = ?", group);
        if (lowest < 0 && !beginsAtTheOldest) {
            return Stream.empty();
        }
        return rows(
                "eda_log",
                "pos",
                lowest,
                "namespace = ? and not exists (select 1 from eda_cursor c where c.consumer_group = ? and c.part = t.part and c.pos >= t.pos)",
                namespace,
                group);
    }

    private Stream<Message> rows(String table, String id, long after, String condition, Object... values) {
        return Pages.of(
                        after,
                        last -> MessageRows.read(
                                        sql,
                                        "select " + id + ", " + MessageRows.SELECT + " from " + table + " t where "
                                                + condition + " and event_type in (?) and " + id + " > ? order by " + id
                                                + " limit " + PAGE,
                                        "select " + id + ", body from " + table + " where " + id + " in (?)",
                                        (row, n) -> n,
                                        Stream.concat(Stream.of(values), Stream.of(types, last))
                                                .toArray())
                                .rows(),
                        MessageRows.Row::id)
                .flatMap(List::stream)
                .map(MessageRows.Row::message);
    }
}
