package dev.eda.store;

import dev.eda.spi.EventPattern;
import dev.eda.spi.Selector;
import java.util.List;
import java.util.Set;

/** Which listeners each instance of a group has, so that none drops an event that another would have handled. */
public interface Roster {

    /** Registers this instance's listeners, and returns once other instances can see them. */
    void join(List<Entry> listeners);

    /** Keeps the registration alive. Cheap to call often. Returns whether it reached the store this time. */
    boolean heartbeat();

    /** The listeners of the other instances whose {@link #join} has returned. One that has left may be seen a moment longer. Cheap to call for every batch. */
    Set<Member> others();

    /** How many of the group's instances have lately ended without leaving. */
    int recentCrashes();

    void leave();

    /** A listener, without its code. */
    record Entry(String id, Set<String> aliases, String subscriberId, boolean ordered, List<Interest> interests) {}

    /** Patterns, and the destinations to which they apply; all if there are none. */
    record Interest(List<String> patterns, Set<String> destinations) {

        public Selector selector() {
            return new Selector(patterns.stream().map(EventPattern::of).toList(), destinations, Set.of(), 0, null);
        }
    }

    /**
     * Another instance's listeners.
     *
     * @param running false for an instance that started after this one and went away a moment ago, and so may be back
     */
    record Member(List<Entry> listeners, boolean running) {}
}
