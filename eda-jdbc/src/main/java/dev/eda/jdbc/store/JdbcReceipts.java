package dev.eda.jdbc.store;

import dev.eda.RetryAfterException;
import dev.eda.jdbc.Database;
import dev.eda.jdbc.WatchedTransaction;
import dev.eda.store.Receipts;
import dev.eda.workers.EngineClock;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.springframework.dao.DataAccessException;

/** One group's receipts, in standard SQL. A dialect may override what it can do faster. */
public class JdbcReceipts implements Receipts {

    protected static final String INSERT = "insert into eda_receipt (event_id, listener, consumer_group, created_at)";

    private static final int ROWS_A_STATEMENT = 256;
    private static final Duration LOOK_AGAIN_AFTER = Duration.ofSeconds(2);

    /** The time tells this receipt from one that another instance has written since a rollback. */
    private static final String COUNT_OWN =
            "select count(*) from eda_receipt where event_id = ? and listener = ? and consumer_group = ? and created_at = ?";

    protected final Database database;
    protected final String group;
    protected final EngineClock clock;

    public JdbcReceipts(Database database, String group, EngineClock clock) {
        this.database = database;
        this.group = group;
        this.clock = clock;
    }

    @Override
    public final Set<String> record(String listenerId, Set<String> eventIds) {
        long now = clock.now().toEpochMilli();
        Set<String> added = unlessLocked(() -> insert(listenerId, List.copyOf(eventIds), now));
        if (!added.isEmpty()) {
            checkBeforeCommit(
                    () -> database.joined().number(COUNT_OWN, added.iterator().next(), listenerId, group, now) > 0);
        }
        return added;
    }

    /** Returns the ids that had no receipt. Nearly always that is all of them, so it tries many at once. */
    protected Set<String> insert(String listenerId, List<String> eventIds, long now) {
        Set<String> added = new HashSet<>();
        for (int from = 0; from < eventIds.size(); from += ROWS_A_STATEMENT) {
            List<String> some = eventIds.subList(from, Math.min(eventIds.size(), from + ROWS_A_STATEMENT));
            if (insertAllOrNone(listenerId, some, now)) {
                added.addAll(some);
            } else if (some.size() > 1) {
                some.stream()
                        .filter(id -> insertAllOrNone(listenerId, List.of(id), now))
                        .forEach(added::add);
            }
        }
        return added;
    }

    private boolean insertAllOrNone(String listenerId, List<String> eventIds, long now) {
        return database.dialect()
                .withoutQueuing(database.marked())
                .insertIfAbsent(
                        INSERT + " values (?, ?, ?, ?)" + ", (?, ?, ?, ?)".repeat(eventIds.size() - 1),
                        eventIds.stream()
                                .flatMap(id -> Stream.of(id, listenerId, group, now))
                                .toArray());
    }

    /**
     * Makes the commit of the thread's transaction fail if the database has already given that transaction up, which
     * a listener can hide by catching the exception.
     */
    protected void checkBeforeCommit(BooleanSupplier receiptIsThere) {
        RollbackCheck.watch(receiptIsThere);
    }

    /** Puts the event off if another open transaction has its receipt. */
    protected final <T> T unlessLocked(Supplier<T> insert) {
        try {
            return insert.get();
        } catch (DataAccessException e) {
            if (e.getCause() instanceof SQLException cause && database.dialect().isLockTimeout(cause)) {
                throw new RetryAfterException(LOOK_AGAIN_AFTER, e);
            }
            throw e;
        }
    }

    /** The group isn't in the condition, since a plan that was made for a small table would then use the index by age. */
    @Override
    public final Set<String> find(String listenerId, Set<String> eventIds) {
        Set<String> found = new HashSet<>();
        database.own()
                .query(
                        "select event_id, consumer_group from eda_receipt where event_id in (?) and listener = ?",
                        (row, n) -> group.equals(row.getString(2)) && found.add(row.getString(1)),
                        eventIds,
                        listenerId);
        return found;
    }

    @Override
    public final Runnable abortOfTransaction() {
        return WatchedTransaction.start(database);
    }
}
