package dev.eda.state.store;

import java.util.List;
import java.util.Map;
import java.util.Set;

/** Where a store's entries are. Each is filed under some terms, whose meaning is the store's. Thread-safe. */
interface Entries {

    /**
     * What a writer needs to know.
     *
     * @param counter raised by every write; no entry has a higher sequence
     * @param positions by destination and partition
     */
    record Head(long counter, Map<String, Map<String, Long>> positions) {}

    record Filed(MessageStoreEntry entry, List<String> terms) {}

    /** The entries with a {@code removed} term go first, and then the others are added. */
    record Change(Head next, Set<String> removed, List<Filed> added) {}

    /** A page with {@code more} after it is never empty. */
    record Page(List<MessageStoreEntry> entries, boolean more) {}

    int PAGE = 500;

    Head head();

    /** Those of the terms under which something is filed. */
    Set<String> inUse(List<String> terms);

    /** Applies all of the change, or returns false if somebody has written since that counter was read. */
    boolean apply(long counter, Change change);

    Page read(String term, long afterSequence);
}
