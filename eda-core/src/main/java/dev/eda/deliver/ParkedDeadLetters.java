package dev.eda.deliver;

import static java.util.Objects.requireNonNull;

import dev.eda.DeadLetterEntry;
import dev.eda.DeadLetterFilter;
import dev.eda.spi.Cause;
import dev.eda.spi.Pages;
import dev.eda.spi.ParkedEvent;
import dev.eda.spi.Parking;
import dev.eda.spi.Progress;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** One group's dead letters, as a view of its parking. Replay and discard only change a row's state. */
public final class ParkedDeadLetters implements DeadLetterSource {

    private static final int PAGE = 500;

    private final Parking parking;
    private final EventReader reader;
    private final Runnable onRevived;

    /**
     * Creates the view.
     *
     * @param onRevived tells this instance's consumer to look at parking now and not at its next poll
     */
    public ParkedDeadLetters(Parking parking, EventReader reader, Runnable onRevived) {
        this.parking = parking;
        this.reader = reader;
        this.onRevived = onRevived;
    }

    @Override
    public Optional<DeadLetterEntry> find(String id) {
        return row(id).map(this::entry);
    }

    @Override
    public long heldBehind(String id) {
        return row(id).map(parking::countBehind).orElse(0L);
    }

    private Optional<ParkedEvent> row(String id) {
        return rowId(id)
                .flatMap(row -> parking.dead(DeadLetterFilter.all(), row - 1, 1).stream()
                        .filter(found -> found.id() == row)
                        .findFirst());
    }

    @Override
    public List<DeadLetterEntry> find(DeadLetterFilter filter, int limit) {
        List<DeadLetterEntry> found = new ArrayList<>();
        Iterator<List<ParkedEvent>> pages = pages(filter).iterator();
        while (found.size() < limit && pages.hasNext()) {
            pages.next().stream().limit(limit - found.size()).map(this::entry).forEach(found::add);
        }
        return found;
    }

    @Override
    public long count(DeadLetterFilter filter) {
        return filter.headers().isEmpty()
                ? parking.countDead(filter)
                : pages(filter).mapToLong(List::size).sum();
    }

    @Override
    public boolean replay(String id) {
        return revive(rowId(id).stream().toList(), ParkedEvent.State.WAITING) > 0;
    }

    @Override
    public long replay(DeadLetterFilter filter, Progress progress) {
        return revive(filter, ParkedEvent.State.WAITING, progress);
    }

    @Override
    public void forEach(DeadLetterFilter filter, Consumer<DeadLetterEntry> action) {
        pages(filter).forEach(page -> page.forEach(row -> action.accept(entry(row))));
    }

    @Override
    public Collection<Cause> causes(DeadLetterFilter filter) {
        return filter.headers().isEmpty() ? parking.causes(filter) : DeadLetterSource.super.causes(filter);
    }

    @Override
    public List<Listed> page(DeadLetterFilter filter, long after, int max) {
        List<Listed> page = new ArrayList<>();
        Iterator<List<ParkedEvent>> pages =
                pages(filter, after, filter.headers().isEmpty() ? max : PAGE).iterator();
        while (page.size() < max && pages.hasNext()) {
            pages.next().stream()
                    .limit(max - page.size())
                    .forEach(row -> page.add(new Listed(entry(row), row.id(), parking.countBehind(row))));
        }
        return page;
    }

    @Override
    public boolean discard(String id) {
        return revive(rowId(id).stream().toList(), ParkedEvent.State.DISCARDED) > 0;
    }

    @Override
    public long discard(DeadLetterFilter filter, Progress progress) {
        return revive(filter, ParkedEvent.State.DISCARDED, progress);
    }

    private long revive(DeadLetterFilter filter, ParkedEvent.State state, Progress progress) {
        // All are chosen before any is changed. An event that was only held may die as soon as it is released,
        // and the caller hasn't seen that one.
        long[] chosen = ids(filter)
                .flatMapToLong(page -> page.stream().mapToLong(Long::longValue))
                .toArray();
        long revived = 0;
        for (int from = 0; from < chosen.length; from += PAGE) {
            List<Long> batch = Arrays.stream(chosen, from, Math.min(chosen.length, from + PAGE))
                    .boxed()
                    .toList();
            revived += revive(batch, state);
            progress.advance(batch.size());
        }
        return revived;
    }

    private Stream<List<Long>> ids(DeadLetterFilter filter) {
        return filter.headers().isEmpty()
                ? Pages.of(0, after -> parking.deadIds(filter, after, 10 * PAGE), id -> id)
                : pages(filter).map(page -> page.stream().map(ParkedEvent::id).toList());
    }

    private int revive(List<Long> ids, ParkedEvent.State state) {
        int revived = ids.isEmpty() ? 0 : parking.revive(ids, state);
        onRevived.run();
        return revived;
    }

    /** Headers are inside the stored bytes, so that part of the filter is applied here. */
    private Stream<List<ParkedEvent>> pages(DeadLetterFilter filter) {
        return pages(filter, 0, PAGE);
    }

    private Stream<List<ParkedEvent>> pages(DeadLetterFilter filter, long afterId, int size) {
        return Pages.of(afterId, after -> parking.dead(filter, after, size), ParkedEvent::id)
                .map(page -> filter.headers().isEmpty()
                        ? page
                        : page.stream()
                                .filter(row -> filter.matches(entry(row)))
                                .toList());
    }

    private DeadLetterEntry entry(ParkedEvent row) {
        return DeadLetterReporter.entry(
                Long.toString(row.id()),
                row.listenerId(),
                reader.asStored(row.received()),
                requireNonNull(row.status().failure()),
                row.status().attempts());
    }

    private static Optional<Long> rowId(String id) {
        return Optional.of(id.strip()).filter(text -> text.matches("\\d{1,18}")).map(Long::valueOf);
    }
}
