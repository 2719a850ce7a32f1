package dev.eda.jdbc.store;

import dev.eda.jdbc.Database;
import dev.eda.store.Parking;
import dev.eda.store.Parking.Due;
import dev.eda.store.Parking.Scope;
import dev.eda.transport.Partition;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds those of a group's parked rows that are due. */
record DueRows(Database database, String group) {

    private static final String BY_TENANT = "eda_parked_tenant_idx";

    List<Due> due(Scope scope, Instant now, int max) {
        return scope.tenant() == null
                ? select(scope, null, now, " limit " + max)
                : select(scope, BY_TENANT, now, byTenant() + " limit " + max);
    }

    List<Due> byTenant(Set<Partition> partitions, String listenerId, @Nullable String after, Instant now, int max) {
        // This is the first text after the name. With > and the name itself, H2 would pass every row that has it.
        String from = after == null ? Parking.NO_TENANT : after + '\1';
        return database.own()
                .query(
                        "select " + ParkedRows.DUE_COLUMNS + " from eda_parked"
                                + database.dialect().indexHint(BY_TENANT)
                                + " where consumer_group = ? and listener = ? and tenant >= ? and source in (?) and due_at <= ?"
                                + byTenant()
                                + " limit " + max,
                        ParkedRows::due,
                        group,
                        listenerId,
                        from,
                        ParkedRows.sources(partitions),
                        millisBy(now));
    }

    private String byTenant() {
        return database.dialect().orderByIndex("consumer_group, listener", "tenant, due_at");
    }

    Optional<Due> earliest(Scope scope) {
        return select(scope, null, Instant.MAX, " order by due_at, id desc limit 1").stream()
                .findFirst();
    }

    Optional<Due> around(double fraction, Scope scope, Instant now) {
        String waiting = "(id) from eda_parked where consumer_group = ? and state = 'WAITING'";
        long oldest = database.own().number("select min" + waiting, group);
        long from = oldest
                + Math.round(fraction * (double) (database.own().number("select max" + waiting, group) - oldest));
        return select(scope, null, now, " and state = 'WAITING' and id >= " + from + " order by id limit 1").stream()
                .findFirst();
    }

    private List<Due> select(Scope scope, @Nullable String index, Instant dueBy, String tail) {
        if (scope.partitions().isEmpty() || scope.listenerIds().isEmpty()) {
            return List.of();
        }
        // PostgreSQL can't use an index's order after a test for being in a list, even if that has one entry.
        boolean isOne = scope.tenant() != null && scope.listenerIds().size() == 1;
        List<Object> values = new ArrayList<>(List.of(
                group,
                isOne ? scope.listenerIds().iterator().next() : scope.listenerIds(),
                ParkedRows.sources(scope.partitions()),
                millisBy(dueBy)));
        // With an equality, the index by due time would give the same order, and a planner might choose that one.
        Optional.ofNullable(scope.tenant()).ifPresent(tenant -> values.addAll(List.of(tenant, tenant)));
        return database.own()
                .query(
                        "select " + ParkedRows.DUE_COLUMNS + " from eda_parked"
                                + (index == null ? "" : database.dialect().indexHint(index))
                                + " where consumer_group = ? and listener " + (isOne ? "= ?" : "in (?)")
                                + " and source in (?) and due_at <= ?"
                                + (scope.tenant() == null ? "" : " and tenant >= ? and tenant <= ?") + tail,
                        ParkedRows::due,
                        values.toArray());
    }

    private static long millisBy(Instant time) {
        return time.equals(Instant.MAX) ? Long.MAX_VALUE : time.toEpochMilli();
    }
}
