package dev.eda.jdbc.store;

import dev.eda.jdbc.Database;
import dev.eda.jdbc.Statements;
import dev.eda.store.Chain;
import dev.eda.store.Parking;
import dev.eda.transport.Partition;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Keeps one group's chains of parked events whole when listeners move between beans, or rows go astray. */
public final class ChainRepair {

    private static final int PAGE = 1_000;

    private final Database database;
    private final Statements sql;
    private final String group;

    public ChainRepair(Database database, String group) {
        this.database = database;
        this.sql = database.slow();
        this.group = group;
    }

    /** See {@link Parking#adopt}. */
    Map<String, Long> adopt(Set<Partition> partitions, UnaryOperator<String> subscriberOf) {
        record Holder(String listenerId, @Nullable String subscriberId, long rows) {}
        List<String> sources = ParkedRows.sources(partitions);
        Map<String, Long> counts = new HashMap<>();
        boolean moved = false;
        for (Holder holder : sql.query(
                "select listener, subscriber, count(*) from eda_parked where consumer_group = ? and source in (?) group by listener, subscriber",
                (row, n) -> new Holder(row.getString(1), row.getString(2), row.getLong(3)),
                group,
                sources)) {
            counts.merge(holder.listenerId(), holder.rows(), Long::sum);
            String subscriberId = subscriberOf.apply(holder.listenerId());
            if (holder.subscriberId() != null && !holder.subscriberId().equals(subscriberId)) {
                moveToChainsOf(subscriberId, holder.listenerId(), sources);
                moved = true;
            }
        }
        if (moved) {
            releaseStranded();
        }
        return counts;
    }

    private void moveToChainsOf(String subscriberId, String listenerId, List<String> sources) {
        String next =
                "select id, destination, event_key from eda_parked where consumer_group = ? and listener = ? and source in (?) and subscriber <> ? limit ?";
        List<Map.Entry<Long, Chain>> page;
        do {
            List<Map.Entry<Long, Chain>> rows = sql.query(
                    next,
                    (row, n) -> Map.entry(row.getLong(1), new Chain(subscriberId, row.getString(2), row.getString(3))),
                    group,
                    listenerId,
                    sources,
                    subscriberId,
                    PAGE);
            database.inTransaction(() -> rows.forEach(row -> sql.update(
                    "update eda_parked set subscriber = ?, chain_hash = ? where id = ?",
                    subscriberId,
                    row.getValue().hash(),
                    row.getKey())));
            page = rows;
        } while (page.size() == PAGE);
    }

    /**
     * Deletes discarded rows that no instance has a listener for, and releases rows that wait behind nothing. Those
     * are left when chains are split, or by an instance that parked an event after losing its partition.
     */
    public void tidy() {
        List<Long> discarded = sql.longs(
                "select id from eda_parked where consumer_group = ? and state = 'DISCARDED' limit ?", group, PAGE);
        sql.deleteByIds("eda_parked", "id", discarded);
        releaseStranded();
    }

    private void releaseStranded() {
        String stranded =
                "select id from eda_parked p where consumer_group = ? and state = 'WAITING' and due_at is null and id ="
                        + " (select q.id from eda_parked q where q.chain_hash = p.chain_hash and q.consumer_group = p.consumer_group and q.subscriber = p.subscriber"
                        + " and q.destination = p.destination and q.event_key = p.event_key order by q.chain_hash, q.id limit 1) limit ?";
        List<Long> ids;
        do {
            ids = sql.longs(stranded, group, PAGE);
            if (!ids.isEmpty()) {
                JdbcParking.makeDue(sql, ids);
            }
        } while (ids.size() == PAGE);
    }
}
