package dev.eda.state.follow;

import dev.eda.state.StateUnavailableException;
import dev.eda.transport.Partition;
import dev.eda.transport.Received;
import dev.eda.workers.Problem;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What a {@link Follower} feeds. One thread at a time calls it. */
public interface Sink {

    /** Loads what has been kept, and returns how far that goes. */
    Bookmark restore();

    /** The provider has lost events that may have been accepted. Drops what it can, and returns how far the rest goes. */
    Map<Partition, Long> startOver();

    /**
     * Takes the next events. After an exception they come again, unless that is a {@link StateUnavailableException},
     * which stops the follower.
     *
     * @param mayRepeat whether the provider may hold an event twice
     */
    void accept(List<Received> batch, boolean mayRepeat);

    /** What is to be given all events up to the present positions once more, before this sink goes on. */
    default Optional<Replay> replay() {
        return Optional.empty();
    }

    /** After an exception it is dropped, and the sink is asked for another. */
    interface Replay {

        void accept(List<Received> batch, boolean mayRepeat);

        void finish();
    }

    /** Whether to call {@link #checkpoint} now, between two batches. */
    default boolean wantsCheckpoint(Stage stage) {
        return false;
    }

    /** Nothing is missing up to the bookmark, and nothing beyond it has been accepted. */
    default void checkpoint(Bookmark bookmark) {}

    default Optional<Problem> problem() {
        return Optional.empty();
    }

    enum Stage {
        CATCHING_UP,
        LIVE,
        STOPPING
    }
}
