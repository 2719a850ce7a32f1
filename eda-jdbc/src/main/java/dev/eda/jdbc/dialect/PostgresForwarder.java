package dev.eda.jdbc.dialect;

import dev.eda.jdbc.Database;
import dev.eda.jdbc.MessageRows;
import dev.eda.jdbc.log.Destinations;
import dev.eda.store.Forwarder;
import dev.eda.workers.EngineClock;
import dev.eda.workers.Workers;
import java.util.function.LongConsumer;

/**
 * Moves outbox rows into the log inside the server, in one round trip. The bodies never travel, and an instance that
 * freezes can't do so while it holds the log's lock.
 */
final class PostgresForwarder implements Forwarder {

    /** A round is limited because other instances wait for its lock. The last round's rows tell how many will fit. */
    private static final long BYTES_A_ROUND = 16 << 20;

    // The lock is a statement of its own, so that the move takes its snapshot after the wait. The insert and the delete
    // cover exactly the same rows, because both read that one snapshot. Each reads the table itself, in index order:
    // passing the bodies from one to the other would copy and sort them.
    private static final String MOVE = Database.LOCK_LOG + ";"
            + """
            with batch as (
                select min(id) as first, max(id) as last, count(*) as size, sum(bytes) as bytes,
                    (select coalesce(max(pos), 0) from eda_log) as head
                from (select id, octet_length(body) as bytes from eda_outbox
                    where application = ? and id > %s order by id limit ?) chosen),
            appended as (
                insert into eda_log (pos, namespace, part, arrived_at, %s)
                select (select head from batch) + row_number() over (order by id rows unbounded preceding), ?,
                    spread %% coalesce(cast((select jsonb_object_agg(name, partitions) from eda_destination
                        where namespace = ?) ->> destination as integer), %d),
                    ?, %s
                from eda_outbox where application = ? and id between (select first from batch) and (select last from batch)),
            deleted as (
                delete from eda_outbox
                where application = ? and id between (select first from batch) and (select last from batch))
            select size, bytes, head + size, last, case when size > 0 then pg_notify(?, cast(head + size as text)) end from batch
            """.formatted(
                    OutboxWatermark.BOUND, MessageRows.COLUMNS, Destinations.DEFAULT_PARTITIONS, MessageRows.COLUMNS);

    private record Result(int moved, long bytes, long head, long highestId) {}

    private final Database database;
    private final String namespace;
    private final String application;
    private final String channel;
    private final EngineClock clock;
    private final LongConsumer announceHead;
    private final OutboxWatermark watermark;
    private int rowsThatFit = 100;

    PostgresForwarder(
            Database database, String namespace, String application, Workers workers, LongConsumer announceHead) {
        this.database = database;
        this.namespace = namespace;
        this.application = application;
        this.channel = PostgresNotifications.channelOf(database);
        this.clock = workers.clock();
        this.announceHead = announceHead;
        this.watermark = new OutboxWatermark(database, workers.every(OutboxWatermark.LOOK_EVERY));
    }

    @Override
    public Round forward(int max) {
        int limit = Math.min(max, rowsThatFit);
        Result result = database.own()
                .query(
                        MOVE,
                        (row, n) -> new Result(row.getInt(1), row.getLong(2), row.getLong(3), row.getLong(4)),
                        application,
                        watermark.epoch(),
                        watermark.value(),
                        limit,
                        namespace,
                        namespace,
                        clock.now().toEpochMilli(),
                        application,
                        application,
                        channel)
                .get(0);
        boolean full = result.moved() == limit;
        if (result.moved() > 0) {
            announceHead.accept(result.head());
            rowsThatFit =
                    (int) Math.max(1, Math.min(max, BYTES_A_ROUND * result.moved() / Math.max(1, result.bytes())));
            watermark.afterRound(result.highestId(), full);
        }
        return new Round(result.moved(), full);
    }

    @Override
    public void rewind() {
        watermark.reset();
    }
}
