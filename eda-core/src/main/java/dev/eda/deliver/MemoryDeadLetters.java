package dev.eda.deliver;

import dev.eda.DeadLetterEntry;
import dev.eda.DeadLetterFilter;
import dev.eda.EventEnvelope;
import dev.eda.EventPublishException;
import dev.eda.spi.EngineClock;
import dev.eda.spi.Failure;
import dev.eda.spi.Progress;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The dead letters of listeners that have no parking. It never evicts; once it is full, its events stop coming. */
public final class MemoryDeadLetters implements DeadLetterSource {

    private record Kept(DeadLetterEntry entry, Runnable replay) {}

    private final Map<String, Kept> kept = new LinkedHashMap<>();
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
        DeadLetterEntry entry =
                DeadLetterReporter.entry("m" + ids.incrementAndGet(), listenerId, event, failure, attempts);
        kept.put(entry.id(), new Kept(entry, replay));
        full = kept.size() >= capacity;
        return entry;
    }

    public boolean isFull() {
        return full;
    }

    @Override
    public synchronized Optional<DeadLetterEntry> find(String id) {
        return Optional.ofNullable(kept.get(id.strip())).map(Kept::entry);
    }

    @Override
    public synchronized List<DeadLetterEntry> find(DeadLetterFilter filter, int limit) {
        return kept.values().stream()
                .map(Kept::entry)
                .filter(filter::matches)
                .limit(limit)
                .toList();
    }

    @Override
    public long count(DeadLetterFilter filter) {
        return find(filter).size();
    }

    @Override
    public boolean replay(String id) {
        Kept letter = remove(id);
        if (letter == null) {
            return false;
        }
        try {
            letter.replay().run();
        } catch (EventPublishException refused) {
            putBack(letter);
            throw refused;
        }
        return true;
    }

    @Override
    public long replay(DeadLetterFilter filter, Progress progress) {
        return change(filter, this::replay, progress);
    }

    @Override
    public void forEach(DeadLetterFilter filter, Consumer<DeadLetterEntry> action) {
        find(filter).forEach(action);
    }

    private long change(DeadLetterFilter filter, Predicate<String> byId, Progress progress) {
        long changed = 0;
        for (DeadLetterEntry entry : find(filter)) {
            changed += byId.test(entry.id()) ? 1 : 0;
            progress.advance(1);
        }
        return changed;
    }

    @Override
    public boolean discard(String id) {
        return remove(id) != null;
    }

    @Override
    public long discard(DeadLetterFilter filter, Progress progress) {
        return change(filter, this::discard, progress);
    }

    private synchronized @Nullable Kept remove(String id) {
        Kept letter = kept.remove(id.strip());
        full = kept.size() >= capacity;
        return letter;
    }

    private synchronized void putBack(Kept letter) {
        kept.put(letter.entry().id(), letter);
        full = kept.size() >= capacity;
    }
}
