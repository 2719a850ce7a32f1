package dev.eda.state;

import dev.eda.state.store.Index;
import dev.eda.state.store.MessageStore;
import java.util.function.UnaryOperator;

/** Defines journals. They follow their destinations as views do, and have the same needs of them. */
public interface Journals {

    Builder define(String name);

    interface Builder {

        /** Keeps the events that the view folds. */
        Builder of(StateView<?> view);

        /** Keeps all events of the destinations, as the history of the repository's entities. */
        Builder of(StateRepository<?> repository, String... destinations);

        /** Keeps all events of the destinations, for entities that are stored elsewhere. */
        Builder from(String... destinations);

        /**
         * A store for this journal alone, with the index {@link Index#JOURNAL_KEY}. Unless set, it is in the
         * database, or on the heap if there is none, and its journal key is the partition key.
         */
        Builder store(MessageStore store);

        /** Maps an entity's id to its journal key, where they differ. */
        Builder journalKeyOf(UnaryOperator<String> mapping);

        Journal build();
    }
}
