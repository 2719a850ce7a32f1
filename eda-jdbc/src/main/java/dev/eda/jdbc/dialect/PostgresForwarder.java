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

    /** A round is limited because other instances wait for its lock. Packed rows count with their size before compression. */
    private static final long BYTES_A_ROUND = 16 << 20;

    // The lock is a statement of its own, so that the move takes its snapshot after the wait. The insert and the delete
    // cover exactly the same rows, because both read that one snapshot. Each reads the table itself, in index order:
    // passing the bodies from one to the other would copy and sort them.
    private static final String MOVE = Database.LOCK_LOG + ";"
            + """
            with oldest as (
              select id, size, sum(size) over so_far - size as events_before, sum(bytes) over so_far - bytes as bytes_before
              from (select id, {size} as size, coalesce(octet_length(body), packed_bytes) as bytes from eda_outbox
                    where application = ? and id > {watermark} order by id limit ?) sized
              window so_far as (order by id rows unbounded preceding)),
            batch as (
              select min(id) as first, max(id) as last, coalesce(sum(size), 0) as size,
                count(*) < (select count(*) from oldest) or count(*) = ? as cut,
                (select coalesce(max(pos), 0) from eda_log) as head
              from oldest where events_before < ? and bytes_before < {bytes}),
            appended as (
              insert into eda_log (pos, namespace, part, arrived_at, {columns})
              select (select head from batch) + events_before + n, ?,
                coalesce(s, spread) % coalesce(cast((select jsonb_object_agg(name, partitions) from eda_destination
                                                     where namespace = ?) ->> destination as integer), {partitions}),
                ?, destination, coalesce(k, event_key), coalesce(t, event_type), coalesce(i, event_id), coalesce(b, body)
              from (select events_before, spread, {columns}, generate_series(1, size) as n, unnest(spreads) as s,
                      unnest(event_keys) as k, unnest(event_types) as t, unnest(event_ids) as i, unnest(bodies) as b
                    from (select *, {size} as size, sum({size}) over (order by id rows unbounded preceding) - {size} as events_before
                          from eda_outbox
                          where application = ? and id between (select first from batch) and (select last from batch)) moved) events),
            deleted as (
              delete from eda_outbox
              where application = ? and id between (select first from batch) and (select last from batch))
            select size, cut, head + size, last, case when size > 0 then pg_notify(?, cast(head + size as text)) end from batch
            """.replace("{size}", PostgresPackedRows.EVENTS_IN_ROW)
                    .replace("{watermark}", OutboxWatermark.BOUND)
                    .replace("{bytes}", Long.toString(BYTES_A_ROUND))
                    .replace("{partitions}", Integer.toString(Destinations.DEFAULT_PARTITIONS))
                    .replace("{columns}", MessageRows.COLUMNS);

    private record Result(int moved, boolean full, long head, long highestId) {}

    private final Database database;
    private final String namespace;
    private final String application;
    private final String channel;
    private final EngineClock clock;
    private final LongConsumer announceHead;
    private final OutboxWatermark watermark;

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
        Result result = database.own()
                .query(
                        MOVE,
                        (row, n) -> new Result(row.getInt(1), row.getBoolean(2), row.getLong(3), row.getLong(4)),
                        application,
                        watermark.epoch(),
                        watermark.value(),
                        max,
                        max,
                        max,
                        namespace,
                        namespace,
                        clock.now().toEpochMilli(),
                        application,
                        application,
                        channel)
                .get(0);
        if (result.moved() > 0) {
            announceHead.accept(result.head());
            watermark.afterRound(result.highestId(), result.full());
        }
        return new Round(result.moved(), result.full());
    }

    @Override
    public void rewind() {
        watermark.reset();
    }
}
