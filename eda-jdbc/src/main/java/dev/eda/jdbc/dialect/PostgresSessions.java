package dev.eda.jdbc.dialect;

import dev.eda.jdbc.SessionControl;
import dev.eda.jdbc.Statements;
import java.sql.Connection;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Marks a transaction with a shared advisory lock, which blocks nobody. The lock ends with the transaction, and its
 * key is made up here, so it also works behind a pooler.
 */
final class PostgresSessions implements SessionControl {

    private static final String MARKED = " from pg_locks join pg_stat_activity using (pid) where locktype = 'advisory'"
            + " and mode = 'ShareLock' and objsubid = 2 and cast(classid as bigint) = ?";

    @Override
    public long identify(Connection connection, int instance) {
        return ThreadLocalRandom.current().nextInt(1, Integer.MAX_VALUE);
    }

    @Override
    public String mark(int instance, long session) {
        return "select pg_advisory_xact_lock_shared(" + instance + ", " + session + "); ";
    }

    @Override
    public Map<Long, Boolean> find(Statements sql, int instance) {
        return sql.map(
                "select cast(objid as bigint), bool_or(state not like 'idle%'"
                        + " or state_change > clock_timestamp() - interval '5 seconds') is not false" + MARKED
                        + " group by 1",
                (row, n) -> Map.entry(row.getLong(1), row.getBoolean(2)),
                instance);
    }

    @Override
    public void end(Statements sql, int instance, long session) {
        sql.query(
                "select pg_terminate_backend(pid)" + MARKED + " and cast(objid as bigint) = ?",
                (row, n) -> n,
                instance,
                session);
    }

    @Override
    public boolean isDriver(String className) {
        return className.startsWith("org.postgresql.");
    }
}
