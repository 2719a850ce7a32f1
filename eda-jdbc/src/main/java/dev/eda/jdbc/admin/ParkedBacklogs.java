package dev.eda.jdbc.admin;

import dev.eda.jdbc.Statements;
import dev.eda.store.Inspection;
import dev.eda.store.ListenerBacklog;
import dev.eda.workers.EngineClock;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads how much one group has parked for a listener, and why the oldest of it waits. */
record ParkedBacklogs(Statements sql, String group, EngineClock clock) {

    private static final int SAMPLE = 10_000;
    private static final String WAITING = " from eda_parked where consumer_group = ? and state = 'WAITING'";

    private record Oldest(
            long id,
            long arrivedAt,
            long dueAt,
            long chainHash,
            @Nullable String exceptionClass) {}

    Optional<ListenerBacklog> of(String listenerId) {
        long count = sql.number(
                "select count(*) from (select 1 as one" + WAITING + " and listener = ? limit " + Inspection.MAX_COUNT
                        + ") counted",
                group,
                listenerId);
        if (count == 0) {
            return Optional.empty();
        }
        return sql
                .query(
                        "select id, arrived_at, due_at, chain_hash, exception_class from eda_parked where id = ?",
                        (row, n) -> new Oldest(
                                row.getLong(1), row.getLong(2), row.getLong(3), row.getLong(4), row.getString(5)),
                        oldestId(listenerId, count))
                .stream()
                .findFirst()
                .map(oldest -> backlog(count, oldest));
    }

    /** No index has a listener's rows in order, but a large backlog usually has some of the group's oldest. */
    private long oldestId(String listenerId, long count) {
        long id = count <= SAMPLE
                ? 0
                : sql.number(
                        "select min(id) from (select id, listener" + WAITING + " order by id limit " + SAMPLE
                                + ") oldest where listener = ?",
                        group,
                        listenerId);
        return id > 0
                ? id
                : sql.number(
                        "select min(id) from (select id" + WAITING + " and listener = ? limit " + SAMPLE + ") sampled",
                        group,
                        listenerId);
    }

    private ListenerBacklog backlog(long count, Oldest oldest) {
        String trouble = oldest.exceptionClass() != null && oldest.dueAt() > 0
                ? ListenerBacklog.causeAfter(oldest.exceptionClass())
                : troubleAhead(oldest);
        String cause =
                trouble != null || oldest.dueAt() > clock.now().toEpochMilli() ? trouble : ListenerBacklog.ITS_TURN;
        return new ListenerBacklog(
                count, Instant.ofEpochMilli(oldest.arrivedAt()), oldest.id(), cause, trouble != null);
    }

    private @Nullable String troubleAhead(Oldest oldest) {
        return sql
                .query(
                        "select state, listener from eda_parked where chain_hash = ? and consumer_group = ? and id < ? order by chain_hash, id limit 1",
                        (row, n) -> (row.getString(1).equals("DEAD")
                                        ? "a dead letter of "
                                        : "an earlier event of its key at ")
                                + row.getString(2),
                        oldest.chainHash(),
                        group,
                        oldest.id())
                .stream()
                .findFirst()
                .orElse(null);
    }
}
