package dev.eda.jdbc.store;

import static java.util.Objects.requireNonNullElse;

import dev.eda.DeadLetterFilter;
import dev.eda.jdbc.Database;
import dev.eda.jdbc.MessageRows;
import dev.eda.jdbc.Statements;
import dev.eda.store.Cause;
import dev.eda.store.Chain;
import dev.eda.store.ParkedEvent;
import dev.eda.store.Parking;
import dev.eda.transport.Message;
import dev.eda.transport.Partition;
import dev.eda.transport.Received;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.LongConsumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DuplicateKeyException;

/** One group's parking. Rows are changed only by id, so that no statement locks a range that another needs. */
public final class JdbcParking implements Parking {

    private static final int HASH_PAGE = 20_000;
    private static final int MAX_BEHIND = 1_000;

    // The hash finds the rows, and the names rule out a collision.
    private static final String IN_CHAIN =
            "chain_hash = ? and consumer_group = ? and subscriber = ? and destination = ? and event_key = ?";
    private static final String TABLE =
            "eda_parked (consumer_group, listener, subscriber, chain_hash, source, arrived_at, tenant, "
                    + ParkedRows.STATUS_COLUMNS + ", " + MessageRows.COLUMNS + ")";

    private static final String BY_EVENT = "event_id = ? and listener = ? and consumer_group = ?";
    private static final String CHAIN_ORDER = " order by chain_hash, id limit ";
    private final Database database;
    private final Statements sql;
    private final String group;
    private final DueRows dueRows;
    private final DeadRows deadRows;

    public JdbcParking(Database database, String group) {
        this.database = database;
        this.sql = database.own();
        this.group = group;
        this.dueRows = new DueRows(database, group);
        this.deadRows = new DeadRows(database, group);
    }

    @Override
    public OptionalLong add(ParkedEvent event) {
        Message message = event.received().message();
        OptionalLong added = insert(event, message);
        if (added.isPresent() || isStored(event)) {
            return added;
        }
        // The id is taken by another event, which must not make this one count as a repeat.
        return insert(event, ParkedRows.withDistinctId(message));
    }

    private boolean isStored(ParkedEvent event) {
        Message message = event.received().message();
        return ParkedRows.read(sql, BY_EVENT, message.eventId(), event.listenerId(), group).stream()
                .anyMatch(row ->
                        ParkedRows.fingerprint(row.received().message()).equals(ParkedRows.fingerprint(message)));
    }

    @Override
    public void addAll(List<ParkedEvent> events) {
        List<@Nullable Object[]> rows = events.stream()
                .<@Nullable Object[]>map(
                        event -> valuesOf(event, event.received().message()))
                .toList();
        try {
            database.inTransaction(() -> sql.insertAll(TABLE, rows));
        } catch (DuplicateKeyException someAreThere) {
            Parking.super.addAll(events);
        }
    }

    @Override
    public Optional<ParkedEvent> find(String listenerId, String eventId) {
        return ParkedRows.read(sql, BY_EVENT, eventId, listenerId, group).stream()
                .findFirst();
    }

    private @Nullable Object[] valuesOf(ParkedEvent event, Message message) {
        Chain chain = event.chain();
        Received received = event.received();
        List<@Nullable Object> values = new ArrayList<>(Arrays.asList(
                group,
                event.listenerId(),
                chain == null ? null : chain.subscriberId(),
                chain == null ? null : chain.hash(),
                ParkedRows.source(received.partition()),
                received.arrivedAt().toEpochMilli(),
                requireNonNullElse(received.message().tenant(), NO_TENANT)));
        values.addAll(ParkedRows.values(event.status()));
        return MessageRows.values(message, values.toArray());
    }

    private OptionalLong insert(ParkedEvent event, Message message) {
        @Nullable Object[] values = valuesOf(event, message);
        boolean added = sql.insertIfAbsent(
                "insert into " + TABLE + " values (?" + ", ?".repeat(values.length - 1) + ")", values);
        return added
                ? sql
                        .longs(
                                "select id from eda_parked where " + BY_EVENT,
                                message.eventId(),
                                event.listenerId(),
                                group)
                        .stream()
                        .mapToLong(Long::longValue)
                        .findFirst()
                : OptionalLong.empty();
    }

    @Override
    public boolean holds(Chain chain) {
        return !sql.longs("select id from eda_parked where " + IN_CHAIN + CHAIN_ORDER + 1, valuesOf(chain))
                .isEmpty();
    }

    @Override
    public void forEachChain(LongConsumer hashes) {
        String next =
                "select chain_hash from eda_parked where chain_hash >= ? and consumer_group = ? order by chain_hash limit ?";
        long from = Long.MIN_VALUE;
        while (true) {
            List<Long> page = sql.longs(next, from, group, HASH_PAGE);
            page.forEach(hashes::accept);
            if (page.size() < HASH_PAGE || page.get(HASH_PAGE - 1) == Long.MAX_VALUE) {
                return;
            }
            from = page.get(HASH_PAGE - 1) + 1;
        }
    }

    @Override
    public List<Due> due(Scope scope, Instant now, int max) {
        return dueRows.due(scope, now, max);
    }

    @Override
    public List<Due> dueByTenant(
            Set<Partition> partitions, String listenerId, @Nullable String after, Instant now, int max) {
        return dueRows.byTenant(partitions, listenerId, after, now, max);
    }

    @Override
    public Optional<Due> earliest(Scope scope) {
        return dueRows.earliest(scope);
    }

    @Override
    public Optional<Due> dueAround(double fraction, Scope scope, Instant now) {
        return dueRows.around(fraction, scope, now);
    }

    @Override
    public List<Front> fronts(Due due, int max) {
        Chain chain = due.chain();
        List<Long> ids = chain == null
                ? List.of(due.id())
                : sql.longs("select id from eda_parked where " + IN_CHAIN + CHAIN_ORDER + (max + 1), valuesOf(chain));
        List<Front> fronts = new ArrayList<>();
        for (ParkedEvent row :
                ParkedRows.read(sql, "id in (?) order by id", ids.subList(0, Math.min(max, ids.size())))) {
            // A row may have been erased between the two queries.
            int next = ids.indexOf(row.id()) + 1;
            fronts.add(new Front(row, next < ids.size() ? ids.get(next) : null));
        }
        return fronts;
    }

    @Override
    public boolean update(long id, ParkedEvent.Status status) {
        List<@Nullable Object> values = new ArrayList<>(ParkedRows.values(status));
        values.add(id);
        String assignments = ParkedRows.STATUS_COLUMNS.replace(",", " = ?,") + " = ?";
        return sql.update("update eda_parked set " + assignments + " where id = ?", values.toArray()) > 0;
    }

    @Override
    public void setDue(long id, @Nullable Instant dueAt) {
        sql.update("update eda_parked set due_at = ? where id = ? and state <> 'DEAD'", ParkedRows.millis(dueAt), id);
    }

    @Override
    public void postpone(List<Long> ids, Instant dueAt) {
        sql.update("update eda_parked set due_at = ? where id in (?) and state = 'WAITING'", dueAt.toEpochMilli(), ids);
    }

    @Override
    public void removeAll(List<Front> fronts) {
        if (fronts.size() == 1 && fronts.get(0).nextId() == null) {
            remove(sql, fronts);
        } else {
            database.inTransaction(() -> remove(sql, fronts));
        }
    }

    @Override
    public void removeInTransaction(Front front) {
        remove(database.joined(), List.of(front));
    }

    private static void remove(Statements statements, List<Front> fronts) {
        for (Front front : fronts) {
            statements.update(
                    "delete from eda_parked where id = ?", front.event().id());
        }
        Long next = fronts.get(fronts.size() - 1).nextId();
        if (next != null) {
            makeDue(statements, List.of(next));
        }
    }

    static void makeDue(Statements statements, List<Long> ids) {
        statements.update(
                "update eda_parked set due_at = 0 where id in (?) and state <> 'DEAD' and due_at is null", ids);
    }

    @Override
    public Map<String, Long> adopt(Set<Partition> partitions, UnaryOperator<String> subscriberOf) {
        return new ChainRepair(database, group).adopt(partitions, subscriberOf);
    }

    @Override
    public List<ParkedEvent> dead(DeadLetterFilter filter, long afterId, int max) {
        return deadRows.page(filter, afterId, max);
    }

    @Override
    public List<Long> deadIds(DeadLetterFilter filter, long afterId, int max) {
        return deadRows.ids(filter, afterId, max);
    }

    @Override
    public List<Cause> causes(DeadLetterFilter filter) {
        return deadRows.causes(filter);
    }

    @Override
    public List<String> deadTypes() {
        return deadRows.types();
    }

    @Override
    public long countBehind(ParkedEvent row) {
        Chain chain = row.chain();
        return chain == null
                ? 0
                : sql.number(
                        "select count(*) from (select 1 as one from eda_parked where chain_hash = ? and id > ? and consumer_group = ?"
                                + CHAIN_ORDER + MAX_BEHIND + ") behind",
                        chain.hash(),
                        row.id(),
                        group);
    }

    @Override
    public List<ParkedEvent> withPrefix(String destinationPrefix, long afterId, int max) {
        return ParkedRows.read(
                database.slow(),
                "consumer_group = ? and destination like ? and state <> 'DISCARDED' and id > ? order by id limit ?",
                group,
                destinationPrefix + "%",
                afterId,
                max);
    }

    @Override
    public long countDead(DeadLetterFilter filter) {
        return deadRows.count(filter);
    }

    @Override
    public int revive(List<Long> ids, ParkedEvent.State state) {
        return deadRows.revive(ids, state);
    }

    private Object[] valuesOf(Chain chain) {
        return new Object[] {chain.hash(), group, chain.subscriberId(), chain.destination(), chain.key()};
    }
}
