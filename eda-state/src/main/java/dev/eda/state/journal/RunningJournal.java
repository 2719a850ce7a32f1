package dev.eda.state.journal;

import dev.eda.state.Journal;
import dev.eda.state.follow.Follower;
import dev.eda.state.store.Index;
import dev.eda.state.store.MessageStore;
import dev.eda.state.store.MessageStoreEntry;
import dev.eda.state.view.View;
import java.time.Duration;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A journal, with what the endpoint needs to know of it.
 *
 * @param repository the name of the view or repository whose entities it is about, if any
 * @param view the view whose folds say what each event changed, if any
 */
public record RunningJournal(
        String name,
        @Nullable String repository,
        @Nullable View<?> view,
        MessageStore store,
        UnaryOperator<String> mapping,
        Follower follower)
        implements Journal {

    @Override
    public Stream<MessageStoreEntry> entriesOf(String entityId) {
        follower.requireWhole();
        return store.stream(Index.JOURNAL_KEY, journalKeyOf(entityId));
    }

    @Override
    public String journalKeyOf(String entityId) {
        return mapping.apply(entityId);
    }

    @Override
    public void awaitCaughtUp(Duration timeout) {
        follower.awaitCaughtUp(timeout);
    }
}
