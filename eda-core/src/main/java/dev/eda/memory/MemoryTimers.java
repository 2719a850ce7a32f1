package dev.eda.memory;

import static java.util.Objects.requireNonNull;

import dev.eda.EventEnvelope;
import dev.eda.Timestamps;
import dev.eda.spi.Cron;
import dev.eda.spi.Outgoing;
import dev.eda.spi.Timers;
import dev.eda.spi.TransactionInfo;
import dev.eda.spi.Workload;
import dev.eda.transport.Message;
import dev.eda.workers.EngineClock;
import dev.eda.workers.Loop;
import dev.eda.workers.Workers;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Holds timers and delayed events in memory until they are due. Its thread starts with the first of them. */
final class MemoryTimers implements Timers {

    private static final Log log = LogFactory.getLog(MemoryTimers.class);

    /** Looking again this often catches a clock that was set forward. */
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(1);

    private static final int MAX_A_ROUND = 1_000;

    /** A change that waits for its transaction. */
    private static final class Pending {
        final @Nullable TransactionInfo transaction;
        final boolean sets;

        Pending(@Nullable TransactionInfo transaction, boolean sets) {
            this.transaction = transaction;
            this.sets = sets;
        }
    }

    private final NavigableMap<Position, Waiting> waiting = new TreeMap<>();
    private final Map<String, Waiting> byId = new HashMap<>();

    /** A timer doesn't fire while it has any, as a row wouldn't while it is locked. */
    private final Map<String, List<Pending>> pending = new HashMap<>();

    private final EngineClock engineClock;
    private final InstantSource clock;
    private final Consumer<EventEnvelope> whenDue;
    private final Loop loop;
    private long sequence;
    private boolean held;

    MemoryTimers(Workers workers, InstantSource clock, Consumer<EventEnvelope> whenDue) {
        this.loop = workers.loop("eda-timers", this::releaseDue);
        this.engineClock = workers.clock();
        this.clock = clock;
        this.whenDue = whenDue;
        engineClock.onAdvance(loop::wakeUp);
    }

    @Override
    public Instant now() {
        return clock.instant();
    }

    /** For an event with a {@code deliverAt}. */
    synchronized void add(EventEnvelope event) {
        put(null, requireNonNull(event.deliverAt()), null, event);
    }

    @Override
    public synchronized Change set(
            String id, Instant dueAt, @Nullable Cron cron, Outgoing event, @Nullable TransactionInfo transaction) {
        return stage(id, new Pending(transaction, true), () -> {
            Waiting old = remove(id);
            put(
                    id,
                    old != null && cron != null && cron.equals(old.cron()) ? old.dueAt() : dueAt,
                    cron,
                    event.envelope());
        });
    }

    @Override
    public synchronized Change cancel(String id, @Nullable TransactionInfo transaction) {
        return stage(id, new Pending(transaction, false), () -> remove(id));
    }

    private Change stage(String id, Pending change, Runnable apply) {
        List<Pending> changes = pending.computeIfAbsent(id, unused -> new ArrayList<>());
        boolean found = changes.stream()
                .filter(earlier -> Objects.equals(earlier.transaction, change.transaction))
                .reduce((earlier, later) -> later)
                .map(last -> last.sets)
                .orElse(byId.containsKey(id));
        changes.add(change);
        return new Change(found, committed -> {
            synchronized (this) {
                if (committed) {
                    apply.run();
                }
                changes.remove(change);
                pending.remove(id, List.of());
                loop.wakeUp();
            }
        });
    }

    private void put(@Nullable String id, Instant dueAt, @Nullable Cron cron, EventEnvelope event) {
        Waiting entry = new Waiting(new Position(Timestamps.millisNotBefore(dueAt), sequence++), id, cron, event);
        waiting.put(entry.position(), entry);
        if (id != null) {
            byId.put(id, entry);
        }
        loop.start();
        loop.wakeUp();
    }

    private @Nullable Waiting remove(String id) {
        Waiting old = byId.remove(id);
        return old == null ? null : waiting.remove(old.position());
    }

    @Override
    public synchronized List<Waiting> list(
            @Nullable String tenant, Position after, int max, Function<Message, EventEnvelope> read) {
        return waiting.tailMap(after, false).values().stream()
                .filter(entry -> tenant == null || tenant.equals(entry.event().tenant()))
                .limit(max)
                .toList();
    }

    /** While held, events that fall due stay here. */
    synchronized void hold(boolean held) {
        this.held = held;
        loop.wakeUp();
    }

    synchronized int size() {
        return waiting.size();
    }

    /** Its time is on the engine's clock. */
    synchronized Workload workload() {
        Duration left = next().map(this::untilDue).orElse(null);
        if (left == null) {
            return Workload.IDLE;
        }
        boolean isDue = left.compareTo(Duration.ZERO) <= 0;
        if (isDue) {
            // A test may have moved the application's clock, which tells nobody.
            loop.wakeUp();
        }
        return new Workload(isDue, null, engineClock.now().plus(left));
    }

    void close() {
        loop.stop(LONGEST_WAIT);
        long lost;
        synchronized (this) {
            lost = waiting.values().stream()
                    .filter(entry -> entry.cron() == null)
                    .count();
        }
        if (lost > 0) {
            log.warn(lost + " delayed event(s) are lost, because they were kept in memory");
        }
    }

    /** A position is rounded up to a millisecond, and a test's clock that has moved to the exact time wouldn't reach that. */
    private Duration untilDue(Waiting entry) {
        Instant exact = entry.cron() == null ? entry.event().deliverAt() : null;
        boolean isRounded = exact != null
                && Timestamps.millisNotBefore(exact) == entry.position().dueMillis();
        return Duration.between(now(), isRounded ? exact : entry.dueAt());
    }

    private Optional<Waiting> next() {
        return held
                ? Optional.empty()
                : waiting.values().stream()
                        .filter(entry -> !pending.containsKey(entry.id()))
                        .findFirst();
    }

    private synchronized Duration releaseDue() {
        for (int i = 0; i < MAX_A_ROUND; i++) {
            Waiting entry = next().orElse(null);
            Duration left = entry == null ? LONGEST_WAIT : untilDue(entry);
            if (entry == null || left.compareTo(Duration.ZERO) > 0) {
                return Collections.min(List.of(left, LONGEST_WAIT));
            }
            fire(entry);
        }
        return Duration.ZERO;
    }

    private void fire(Waiting entry) {
        waiting.remove(entry.position());
        byId.remove(entry.id());
        Cron cron = entry.cron();
        Instant again = cron == null ? null : cron.next(entry.dueAt());
        if (again != null) {
            put(entry.id(), again, cron, entry.event());
        }
        whenDue.accept(cron == null ? entry.event() : Cron.eventAt(entry.event(), entry.dueAt()));
    }
}
