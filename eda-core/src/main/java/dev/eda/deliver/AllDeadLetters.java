package dev.eda.deliver;

import dev.eda.DeadLetterEntry;
import dev.eda.DeadLetterFilter;
import dev.eda.DeadLetters;
import dev.eda.deliver.DeadLetterSource.Action;
import dev.eda.deliver.DeadLetterSource.Stored;
import dev.eda.store.Cause;
import dev.eda.store.Progress;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** The dead letters of every group and provider, as one. */
public final class AllDeadLetters implements DeadLetters {

    /** A dead letter in a page, and the cursor that leads to those after it. */
    public record Listed(DeadLetterEntry entry, long held, String cursor) {}

    private final Supplier<List<DeadLetterSource>> parts;

    public AllDeadLetters(Supplier<List<DeadLetterSource>> parts) {
        this.parts = parts;
    }

    /** The most frequent first. */
    public List<Cause> causes(DeadLetterFilter filter) {
        Map<List<String>, Cause> causes = new HashMap<>();
        parts.get().forEach(part -> part.causes(filter).forEach(cause -> cause.addTo(causes)));
        return causes.values().stream()
                .sorted(Comparator.comparingLong(Cause::count).reversed().thenComparing(Cause::listenerId))
                .toList();
    }

    /** How many events wait behind a dead letter. */
    public long heldBehind(String id) {
        return stored(id).map(stored -> stored.held().getAsLong()).orElse(0L);
    }

    /** Store by store, and oldest first in each. */
    public List<Listed> page(DeadLetterFilter filter, @Nullable String after, int max) {
        return PageTokens.page(
                parts.get(),
                after,
                max,
                (part, position, room) -> some(part, filter, position, room),
                Stored::position,
                (stored, cursor) -> new Listed(stored.entry(), stored.held().getAsLong(), cursor));
    }

    @Override
    public Optional<DeadLetterEntry> find(String id) {
        return stored(id).map(Stored::entry);
    }

    private Optional<Stored> stored(String id) {
        return parts.get().stream()
                .flatMap(part -> part.find(id.strip()).stream())
                .findFirst();
    }

    @Override
    public List<DeadLetterEntry> find(DeadLetterFilter filter, int limit) {
        Assert.isTrue(limit >= 0, "The limit must not be negative");
        return parts.get().stream()
                .flatMap(part -> some(part, filter, 0, limit).stream())
                .map(Stored::entry)
                .sorted(Comparator.comparing(DeadLetterEntry::failedAt))
                .limit(limit)
                .toList();
    }

    private static List<Stored> some(DeadLetterSource part, DeadLetterFilter filter, long after, int max) {
        List<Stored> found = new ArrayList<>();
        part.scan(filter, after, max, found::add);
        return found;
    }

    @Override
    public long count(DeadLetterFilter filter) {
        return parts.get().stream().mapToLong(part -> part.count(filter)).sum();
    }

    @Override
    public boolean replay(String id) {
        return parts.get().stream().anyMatch(part -> part.apply(Action.REPLAY, id.strip()));
    }

    @Override
    public long replay(DeadLetterFilter filter) {
        return apply(Action.REPLAY, filter, Progress.NONE);
    }

    @Override
    public boolean discard(String id) {
        return parts.get().stream().anyMatch(part -> part.apply(Action.DISCARD, id.strip()));
    }

    @Override
    public long discard(DeadLetterFilter filter) {
        return apply(Action.DISCARD, filter, Progress.NONE);
    }

    public long apply(Action action, DeadLetterFilter filter, Progress progress) {
        return parts.get().stream()
                .mapToLong(part -> part.apply(action, filter, progress))
                .sum();
    }
}
