package dev.eda.deliver;

import dev.eda.DeadLetterEntry;
import dev.eda.DeadLetterFilter;
import dev.eda.DeadLetters;
import dev.eda.spi.Cause;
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

    public List<DeadLetterSource> parts() {
        return parts.get();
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
        return parts.get().stream().mapToLong(part -> part.heldBehind(id)).sum();
    }

    /** Store by store, and oldest first in each. */
    public List<Listed> page(DeadLetterFilter filter, @Nullable String after, int max) {
        return PageTokens.page(
                parts.get(),
                after,
                max,
                (part, position, room) -> part.page(filter, position, room),
                DeadLetterSource.Listed::position,
                (listed, cursor) -> new Listed(listed.entry(), listed.held(), cursor));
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
