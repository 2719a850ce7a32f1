package dev.eda.deliver;

import dev.eda.DeadLetterEntry;
import dev.eda.DeadLetterFilter;
import dev.eda.DeadLetters;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.springframework.util.Assert;

/** The dead letters of every group and provider, as one. */
public final class AllDeadLetters implements DeadLetters {

    private final Supplier<List<DeadLetters>> parts;

    public AllDeadLetters(Supplier<List<DeadLetters>> parts) {
        this.parts = parts;
    }

    @Override
    public Optional<DeadLetterEntry> find(String id) {
        return parts.get().stream().flatMap(part -> part.find(id).stream()).findFirst();
    }

    @Override
    public List<DeadLetterEntry> find(DeadLetterFilter filter, int limit) {
        Assert.isTrue(limit >= 0, "The limit must not be negative");
        return parts.get().stream()
                .flatMap(part -> part.find(filter, limit).stream())
                .sorted(Comparator.comparing(DeadLetterEntry::failedAt))
                .limit(limit)
                .toList();
    }

    @Override
    public long count(DeadLetterFilter filter) {
        return parts.get().stream().mapToLong(part -> part.count(filter)).sum();
    }

    @Override
    public boolean replay(String id) {
        return parts.get().stream().anyMatch(part -> part.replay(id));
    }

    @Override
    public long replay(DeadLetterFilter filter) {
        return parts.get().stream().mapToLong(part -> part.replay(filter)).sum();
    }

    @Override
    public boolean discard(String id) {
        return parts.get().stream().anyMatch(part -> part.discard(id));
    }

    @Override
    public long discard(DeadLetterFilter filter) {
        return parts.get().stream().mapToLong(part -> part.discard(filter)).sum();
    }
}
