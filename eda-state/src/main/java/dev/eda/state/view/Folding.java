package dev.eda.state.view;

import static java.util.Objects.requireNonNull;

import dev.eda.EventEnvelope;
import dev.eda.EventSerializationException;
import dev.eda.MessageKey;
import dev.eda.deliver.EventReader;
import dev.eda.state.StateRepository;
import dev.eda.state.StateUnavailableException;
import dev.eda.state.follow.Bookmark;
import dev.eda.state.follow.Sink;
import dev.eda.transport.Erasure;
import dev.eda.transport.Message;
import dev.eda.transport.Partition;
import dev.eda.transport.Received;
import dev.eda.workers.Problem;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Applies each event to its entity, exactly once. */
final class Folding<T> implements Sink {

    private final String view;
    private final Folds<T> folds;
    private final StateRepository<T> repository;
    private final EventReader reader;
    private final @Nullable Snapshots<T> snapshots;
    private RecentIds recent = new RecentIds();

    Folding(
            String view,
            Folds<T> folds,
            StateRepository<T> repository,
            EventReader reader,
            @Nullable Snapshots<T> snapshots) {
        this.view = view;
        this.folds = folds;
        this.repository = repository;
        this.reader = reader;
        this.snapshots = snapshots;
    }

    @Override
    public Bookmark restore() {
        repository.clear();
        Optional<SnapshotFormat.Progress> loaded =
                Optional.ofNullable(snapshots).flatMap(Snapshots::load);
        loaded.ifPresent(progress -> recent = progress.recent());
        return loaded.map(SnapshotFormat.Progress::bookmark).orElse(Bookmark.NONE);
    }

    @Override
    public Map<Partition, Long> startOver() {
        repository.clear();
        recent = new RecentIds();
        if (snapshots != null) {
            snapshots.outdated();
        }
        return Map.of();
    }

    @Override
    public void accept(List<Received> batch, boolean mayRepeat) {
        for (Received received : batch) {
            try {
                if (folds.takes(received.message())) {
                    fold(received, mayRepeat);
                }
            } catch (Throwable e) {
                // Whatever it was, the batch can't be tried again: its first events have been folded.
                throw halt(received.message(), e);
            }
        }
    }

    /** Its text goes to health, so it names the exception's class and never the event's content. */
    private StateUnavailableException halt(Message at, Throwable cause) {
        String why = cause instanceof EventSerializationException
                ? cause.getMessage()
                : cause.getClass().getName();
        return new StateUnavailableException(
                "The %s has stopped at event %s (%s on %s): %s. Mend the fold, add an Upcaster, or pass over the event with ignoring(eventId)."
                        .formatted(view, at.eventId(), at.eventType(), at.destination(), why),
                cause);
    }

    private void fold(Received received, boolean mayRepeat) {
        Message message = received.message();
        EventEnvelope event = reader.read(received, folds.presentType(message.eventType()), received.arrivedAt())
                .readable()
                .envelope();
        MessageKey key = event.key();
        if (key == null) {
            throw new EventSerializationException("It has no key, so it belongs to no entity");
        }
        if (!mayRepeat || recent.add(received, event)) {
            repository.compute(key.partitionKey(), entity -> folds.apply(entity, event));
            if (snapshots != null) {
                snapshots.changed(Erasure.is(message.eventType(), message.eventId()));
            }
        }
    }

    @Override
    public boolean wantsCheckpoint(Stage stage) {
        return snapshots != null && snapshots.isDue(stage);
    }

    @Override
    public void checkpoint(Bookmark bookmark) {
        requireNonNull(snapshots).save(new SnapshotFormat.Progress(bookmark, recent));
    }

    @Override
    public Optional<Problem> problem() {
        return Optional.ofNullable(snapshots).flatMap(Snapshots::problem);
    }
}
