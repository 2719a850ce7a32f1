package dev.eda.deliver;

import dev.eda.DeadLetterEntry;
import dev.eda.DeadLetterFilter;
import dev.eda.DeadLetters;
import dev.eda.deliver.DeadLetterSource.Action;
import dev.eda.deliver.DeadLetterSource.Stored;
import dev.eda.listener.ListenerRegistry;
import dev.eda.spi.Tenants;
import dev.eda.store.Cause;
import dev.eda.store.Progress;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** The dead letters of every group and provider, as one. A thread that is in a tenant sees only that tenant's. */
public final class AllDeadLetters implements DeadLetters {

    /** A dead letter in a page, and the cursor that leads to those after it. */
    public record Listed(DeadLetterEntry entry, long held, String cursor) {}

    private final Supplier<List<DeadLetterSource>> parts;
    private final ListenerRegistry listeners;
    private final Tenants tenants;

    public AllDeadLetters(Supplier<List<DeadLetterSource>> parts, ListenerRegistry listeners, Tenants tenants) {
        this.parts = parts;
        this.listeners = listeners;
        this.tenants = tenants;
    }

    /** Narrows the filter to the thread's tenant. */
    public DeadLetterFilter visible(DeadLetterFilter filter) {
        String tenant = tenants.entered();
        Assert.isTrue(
                tenant == null || filter.tenant() == null || tenant.equals(filter.tenant()),
                "The filter names another tenant than the one that this thread is in");
        return tenant == null ? filter : filter.tenant(tenant);
    }

    /** The most frequent first. */
    public List<Cause> causes(DeadLetterFilter filter) {
        Map<List<String>, Cause> causes = new HashMap<>();
        parts.get().forEach(part -> part.causes(visible(filter)).forEach(cause -> cause.addTo(causes)));
        return causes.values().stream()
                .sorted(Comparator.comparingLong(Cause::count).reversed().thenComparing(Cause::listenerId))
                .toList();
    }

    /** Those of all tenants. */
    public Stream<String> eventTypes() {
        return parts.get().stream().flatMap(part -> part.eventTypes().stream());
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
                .filter(stored -> visible(DeadLetterFilter.all()).matches(stored.entry()))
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

    private List<Stored> some(DeadLetterSource part, DeadLetterFilter filter, long after, int max) {
        List<Stored> found = new ArrayList<>();
        part.scan(visible(filter), after, max, found::add);
        return found;
    }

    @Override
    public long count(DeadLetterFilter filter) {
        return parts.get().stream()
                .mapToLong(part -> part.count(visible(filter)))
                .sum();
    }

    @Override
    public boolean replay(String id) {
        return apply(Action.REPLAY, id);
    }

    @Override
    public long replay(DeadLetterFilter filter) {
        return apply(Action.REPLAY, chosen(Action.REPLAY, filter), Progress.NONE);
    }

    @Override
    public boolean discard(String id) {
        return apply(Action.DISCARD, id);
    }

    @Override
    public long discard(DeadLetterFilter filter) {
        return apply(Action.DISCARD, chosen(Action.DISCARD, filter), Progress.NONE);
    }

    private boolean apply(Action action, String id) {
        return (tenants.entered() == null || stored(id).isPresent())
                && parts.get().stream().anyMatch(part -> part.apply(action, id.strip()));
    }

    /** For a job, which is first told how many there are. */
    public void apply(Action action, DeadLetterFilter filter, Progress progress) {
        List<DeadLetterFilter> filters = chosen(action, filter);
        progress.expect(filters.stream().mapToLong(this::count).sum());
        apply(action, filters, progress);
    }

    private long apply(Action action, List<DeadLetterFilter> filters, Progress progress) {
        return parts.get().stream()
                .flatMapToLong(
                        part -> filters.stream().mapToLong(filter -> part.apply(action, visible(filter), progress)))
                .sum();
    }

    /** A replay includes the listener's former ids. A discard takes only what its caller has seen listed under the id. */
    private List<DeadLetterFilter> chosen(Action action, DeadLetterFilter filter) {
        String id = filter.listenerId();
        return id == null || action == Action.DISCARD
                ? List.of(filter)
                : listeners.withAliases(id).stream().map(filter::listener).toList();
    }
}
