package dev.eda.jdbc.log;

import dev.eda.jdbc.Database;
import dev.eda.jdbc.MessageRows;
import dev.eda.jdbc.outbox.Forwarder;
import dev.eda.spi.EngineClock;
import java.util.function.LongConsumer;

/**
 * Moves outbox rows into the log inside the server, in one round trip. The bodies never travel, and an instance that
 * freezes can't do so while it holds the log's lock.
 */
final class PostgresForwarder implements Forwarder {

    private static final long MAX_BYTES = 16 << 20;

    // The lock is a statement of its own, so that the move takes its snapshot after the wait. The delete's range
    // covers exactly the chosen rows, because both parts read that one snapshot.
    private static final String MOVE = Database.LOCK_LOG + ";"
            + """
            with bound as (select case when %s = ? then ? else 0 end as floor),
            chosen as (
                select id, sum(octet_length(body)) over (order by id rows unbounded preceding) - octet_length(body) as before
                from eda_outbox where application = ? and id > (select floor from bound) order by id limit ?),
            moved as (
                delete from eda_outbox where application = ?
                and id between (select min(id) from chosen) and (select max(id) from chosen where before < %d)
                returning *),
            appended as (
                insert into eda_log (pos, namespace, part, arrived_at, %s)
                select (select coalesce(max(pos), 0) from eda_log) + row_number() over (order by id), ?,
                    spread %% coalesce(d.partitions, %d), ?, %s
                from moved left join eda_destination d on d.namespace = ? and d.name = destination
                returning pos)
            select count(*), max(pos), (select count(*) from chosen), (select max(id) from moved),
                case when count(*) > 0 then pg_notify(?, cast(max(pos) as text)) end
            from appended
            """.formatted(
                            OutboxFloor.EPOCH,
                            MAX_BYTES,
                            MessageRows.COLUMNS,
                            Destinations.DEFAULT_PARTITIONS,
                            MessageRows.COLUMNS);

    private record Result(int moved, long head, int chosen, long highestId) {}

    private final Database database;
    private final String namespace;
    private final String application;
    private final String channel;
    private final EngineClock clock;
    private final LongConsumer announceHead;
    private OutboxFloor floor;

    PostgresForwarder(
            Database database,
            String namespace,
            String application,
            String channel,
            EngineClock clock,
            LongConsumer announceHead) {
        this.database = database;
        this.namespace = namespace;
        this.application = application;
        this.channel = channel;
        this.clock = clock;
        this.announceHead = announceHead;
        this.floor = new OutboxFloor(database);
    }

    @Override
    public Round forward(int max) {
        Result result = database.own()
                .query(
                        MOVE,
                        (row, n) -> new Result(row.getInt(1), row.getLong(2), row.getInt(3), row.getLong(4)),
                        floor.epoch(),
                        floor.value(),
                        application,
                        max,
                        application,
                        namespace,
                        clock.now().toEpochMilli(),
                        namespace,
                        channel)
                .get(0);
        boolean full = result.chosen() == max || result.moved() < result.chosen();
        if (result.moved() > 0) {
            announceHead.accept(result.head());
            floor.afterRound(result.highestId(), full);
        }
        return new Round(result.moved(), full);
    }

    @Override
    public void reset() {
        floor = new OutboxFloor(database);
    }
}
