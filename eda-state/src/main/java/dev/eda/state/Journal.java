package dev.eda.state;

import dev.eda.state.store.Index;
import dev.eda.state.store.MessageStore;
import dev.eda.state.store.MessageStoreEntry;
import java.time.Duration;
import java.util.stream.Stream;

/** The events that led to each entity's state. Thread-safe. */
public interface Journal {

    String name();

    /** The entity's events, oldest first, each with its destination and position. */
    Stream<MessageStoreEntry> entriesOf(String entityId);

    /** The value of {@link Index#JOURNAL_KEY} under which the entity's events are filed. */
    String journalKeyOf(String entityId);

    MessageStore store();

    /** As {@link StateView#awaitCaughtUp}. */
    void awaitCaughtUp(Duration timeout);
}
