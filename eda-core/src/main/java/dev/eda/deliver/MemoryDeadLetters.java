package dev.eda.deliver;

import dev.eda.DeadLetterEntry;
import dev.eda.DeadLetterFilter;
import dev.eda.EventEnvelope;
import dev.eda.EventPublishException;
import dev.eda.store.Failure;
import dev.eda.store.Progress;
import dev.eda.workers.EngineClock;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The dead letters of listeners that have no parking. It never evicts; once it is full, its events stop coming. */
public final class MemoryDeadLetters implements DeadLetterSource {

    private record Kept(Stored stored, Runnable replay) {}

    private final Map<String, Kept> kept = new HashMap<>();
    private final List<MemoryDeadLetters> siblings = new CopyOnWriteArrayList<>();
    private final AtomicLong ids;
    private final int capacity;
    private final DeadLetterReporter reporter;
    private final EngineClock clock;
    private volatile boolean full;

    public MemoryDeadLetters(int capacity, DeadLetterReporter reporter, EngineClock clock) {
        this(capacity, reporter, clock, new AtomicLong());
    }

    private MemoryDeadLetters(int capacity, DeadLetterReporter reporter, EngineClock clock, AtomicLong ids) {
        this.ids = ids;
        this.capacity = capacity;
        this.reporter = reporter;
        this.clock = clock;
    }

    /** Another store of the same capacity, so that one which is full stops only those who fill it. */
    public MemoryDeadLetters newSibling() {
        MemoryDeadLetters sibling = new MemoryDeadLetters(capacity, reporter, clock, ids);
        siblings.add(sibling);
        return sibling;
    }

    public Stream<MemoryDeadLetters> withSiblings() {
        return Stream.concat(Stream.of(this), siblings.stream());
    }

    /** Keeps and reports an event that a listener has just given up on. */
    public void keep(String listenerId, EventEnvelope event, int attempts, Throwable cause, Runnable replay) {
        reporter.report(add(listenerId, event, Failure.of(cause, clock.now()), attempts, replay), cause);
    }

    /** Keeps a dead letter even beyond the capacity, since its event was accepted while there was room. */
    public synchronized DeadLetterEntry add(
            String listenerId, EventEnvelope event, Failure failure, int attempts, Runnable replay) {
        long number = ids.incrementAndGet();
        DeadLetterEntry entry = DeadLetterReporter.entry("m" + number, listenerId, event, failure, attempts);
        set(entry.id(), new Kept(new Stored(entry, number, () -> 0), replay));
        return entry;
    }

    public boolean isFull() {
        return full;
    }

    @Override
    public synchronized Optional<Stored> find(String id) {
        return Optional.ofNullable(kept.get(id)).map(Kept::stored);
    }

    @Override
    public void scan(DeadLetterFilter filter, long after, int max, Consumer<Stored> visitor) {
        matches(filter).filter(stored -> stored.position() > after).limit(max).forEach(visitor);
    }

    private synchronized Stream<Stored> matches(DeadLetterFilter filter) {
        return List.copyOf(kept.values()).stream()
                .map(Kept::stored)
                .filter(stored -> filter.matches(stored.entry()))
                .sorted(Comparator.comparingLong(Stored::position));
    }

    @Override
    public boolean apply(Action action, String id) {
        Kept letter = set(id, null);
        if (letter != null && action == Action.REPLAY) {
            try {
                letter.replay().run();
            } catch (EventPublishException refused) {
                set(id, letter);
                throw refused;
            }
        }
        return letter != null;
    }

    @Override
    public long apply(Action action, DeadLetterFilter filter, Progress progress) {
        long changed = 0;
        for (Stored stored : matches(filter).toList()) {
            changed += apply(action, stored.entry().id()) ? 1 : 0;
            progress.advance(1);
        }
        return changed;
    }

    /** Adds or removes one, and returns what was there. */
    private synchronized @Nullable Kept set(String id, @Nullable Kept letter) {
        Kept before = letter == null ? kept.remove(id) : kept.put(id, letter);
        full = kept.size() >= capacity;
        return before;
    }
}
