package dev.eda.jdbc.outbox;

import dev.eda.EventEnvelope;
import dev.eda.EventPublishException;
import dev.eda.jdbc.Statements;
import dev.eda.spi.Cron;
import dev.eda.spi.Outgoing;
import dev.eda.spi.Timers;
import dev.eda.spi.TransactionInfo;
import dev.eda.transport.Message;
import dev.eda.workers.EngineClock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Sets and cancels timers in the caller's transaction. The action wakes the relay. */
record JdbcTimers(DelayedRows rows, CallerWrites writes, OutboxGuard guard, EngineClock clock, Runnable onCommit)
        implements Timers {

    private static final String WHAT = "a change of a timer";

    @Override
    public Instant now() {
        return clock.now();
    }

    @Override
    public Change set(
            String id, Instant dueAt, @Nullable Cron cron, Outgoing event, @Nullable TransactionInfo transaction) {
        write(transaction, sql -> {
            if (cron != null) {
                refuseBesideFirstRelease(sql);
            }
            rows.set(sql, id, dueAt, cron, event.message());
        });
        // The relay's next poll is early enough for most, and waking it would cost a query for each.
        boolean isSoon = dueAt.isBefore(clock.now().plus(Duration.ofMinutes(2)));
        return new Change(false, committed -> {
            if (committed && isSoon) {
                onCommit.run();
            }
        });
    }

    /** Its instances are the only ones that renew their row in the roster without marking it as running. */
    private static void refuseBesideFirstRelease(Statements sql) {
        if (sql.exists("eda_roster where expires_at > {now} and running = false")) {
            throw new EventPublishException(
                    "An instance of EDA 0.1.0 is running on this database, and would fire a cron timer only once. Upgrade every instance first, and add the timer in a later deploy.");
        }
    }

    @Override
    public Change cancel(String id, @Nullable TransactionInfo transaction) {
        AtomicBoolean found = new AtomicBoolean();
        write(transaction, sql -> found.set(rows.cancel(sql, id)));
        return new Change(found.get(), committed -> {});
    }

    private void write(@Nullable TransactionInfo transaction, Consumer<Statements> work) {
        if (transaction == null || transaction.hasEnded()) {
            writes.commitAlone(WHAT, transaction, false, work);
        } else {
            writes.requireCover(WHAT, transaction);
            work.accept(guard.joined());
        }
    }

    @Override
    public List<Waiting> list(@Nullable String tenant, Position after, int max, Function<Message, EventEnvelope> read) {
        return rows.list(tenant, after, max, read);
    }
}
