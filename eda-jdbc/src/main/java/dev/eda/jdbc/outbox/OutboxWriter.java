package dev.eda.jdbc.outbox;

import static java.util.Objects.requireNonNull;

import dev.eda.EventEnvelope;
import dev.eda.jdbc.Database;
import dev.eda.jdbc.Statements;
import dev.eda.spi.Outgoing;
import dev.eda.spi.PublishTarget;
import dev.eda.spi.Timers;
import dev.eda.spi.TransactionInfo;
import dev.eda.store.OutboxStore;
import dev.eda.transport.Message;
import dev.eda.workers.EngineClock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Takes published events into the outbox, in the publisher's transaction if there is one. */
public final class OutboxWriter implements PublishTarget.InStorage {

    private static final long MAX_EVENT_SIZE = 32 << 20;

    private final Database database;
    private final CallerWrites writes;
    private final JdbcTimers timers;
    private final JdbcOutbox outbox;
    private final OutboxGuard guard;

    private final OutboxStore.Reader relay;
    private final EngineClock clock;
    private final long maxEventSize;

    OutboxWriter(Database database, JdbcOutbox outbox, OutboxStore.Reader relay, EngineClock clock) {

        this.database = database;
        this.writes = new CallerWrites(database, outbox.guard());
        this.timers = new JdbcTimers(outbox.delayed(), writes, outbox.guard(), clock, () -> relay.committed(true));
        this.outbox = outbox;
        this.guard = outbox.guard();

        this.relay = relay;
        this.clock = clock;
        this.maxEventSize = Math.min(MAX_EVENT_SIZE, database.dialect().maxEventSize(database.own()));
    }

    @Override
    public long maxEventSize() {
        return Math.min(maxEventSize, relay.maxEventSize());
    }

    @Override
    public void admit(EventEnvelope event, @Nullable TransactionInfo transaction) {
        relay.check(event);
        if (transaction != null) {
            writes.requireCover(event, transaction);
        }
    }

    @Override
    public Optional<Timers> timers() {
        return Optional.of(timers);
    }

    @Override
    public void accept(List<Outgoing> events) {
        commitAlone(null, events);
    }

    private void commitAlone(@Nullable TransactionInfo ended, List<Outgoing> events) {
        writes.commitAlone(
                events.get(0).envelope(), ended, events.size() == 1, statements -> write(statements, events));
        wakeRelay(events);
    }

    /** Runs {@link Database#own()} statements, and writes the events that they choose in the same transaction. */
    @Override
    public void acceptChosenBy(Supplier<List<Outgoing>> work) {
        wakeRelay(database.transaction(() -> {
            List<Outgoing> chosen = work.get();
            write(guard.own(), chosen);
            return chosen;
        }));
    }

    @Override
    public void acceptAfter(TransactionInfo ended, List<Outgoing> events) {
        commitAlone(ended, events);
    }

    @Override
    public Staged stage(List<Outgoing> events) {

        write(guard.joined(), events);
        return wakingRelay(events);
    }

    /** Lets the outbox commit with its insert, which saves one of a small transaction's few round trips. */
    @Override
    public Staged stageLast(TransactionInfo transaction, List<Outgoing> events) {
        if (!Database.onlyCommitsItsConnection(requireNonNull(transaction.manager())) || anyIsDelayed(events)) {
            return stage(events);
        }
        outbox.insertLast(transaction, events.stream().map(Outgoing::message).toList());
        return wakingRelay(events);
    }

    private Staged wakingRelay(List<Outgoing> events) {
        return committed -> {
            if (committed) {
                wakeRelay(events);
            }
        };
    }

    private void write(Statements statements, List<Outgoing> events) {
        List<Message> now = new ArrayList<>(events.size());
        for (Outgoing event : events) {
            Instant deliverAt = event.envelope().deliverAt();
            if (deliverAt != null && deliverAt.isAfter(clock.now())) {
                outbox.delayed().add(statements, event.message(), deliverAt);
            } else {
                now.add(event.message());
            }
        }
        if (!now.isEmpty()) {
            outbox.insert(statements, now);
        }
    }

    private void wakeRelay(List<Outgoing> events) {
        relay.committed(anyIsDelayed(events));
    }

    private static boolean anyIsDelayed(List<Outgoing> events) {
        return events.stream().anyMatch(event -> event.envelope().deliverAt() != null);
    }
}
