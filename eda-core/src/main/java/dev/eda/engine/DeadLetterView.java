package dev.eda.engine;

import dev.eda.DeadLetterEntry;
import dev.eda.DeadLetterFilter;
import dev.eda.DeadLetterStore;
import dev.eda.DeadLetters;
import dev.eda.Names;
import java.util.List;
import java.util.function.Consumer;

/** The default {@link DeadLetterStore}: what the engine itself keeps. */
public final class DeadLetterView implements DeadLetterStore {

    private final DeadLetters deadLetters;
    private final Consumer<DeadLetterEntry> store;

    DeadLetterView(DeadLetters deadLetters, Consumer<DeadLetterEntry> store) {
        this.deadLetters = deadLetters;
        this.store = store;
    }

    /** The entry gets a new id. */
    @Override
    public void store(DeadLetterEntry entry) {
        Names.check("listener id", entry.listenerId());
        store.accept(entry);
    }

    @Override
    public List<DeadLetterEntry> all() {
        return deadLetters.find(DeadLetterFilter.all());
    }
}
