package dev.eda.simulation;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** Knows what has been committed, and fails the run at the moment at which a listener shows a promise to be broken. */
final class Promises {

    /** An event, and whether the listener that only the new version has must get it. */
    private record Committed(String id, boolean byNewVersion) {}

    private final Scheduler scheduler;
    private final Trace trace;
    private final Map<String, List<Committed>> byKey = new TreeMap<>();
    /** By listener and key, the index of the last event that it has handled for the first time. */
    private final Map<List<String>, Integer> progress = new HashMap<>();

    private final Set<List<Object>> begunAfterLoss = new HashSet<>();

    /** From each timer that is waiting to the id of its event. */
    private final Map<String, String> timers = new TreeMap<>();

    Promises(Scheduler scheduler, Trace trace) {
        this.scheduler = scheduler;
        this.trace = trace;
    }

    void committed(String key, String id, boolean byNewVersion) {
        trace.add("commits " + id + " of " + key);
        byKey.computeIfAbsent(key, unused -> new ArrayList<>()).add(new Committed(id, byNewVersion));
    }

    void timerSet(String key, String id) {
        trace.add("sets the timer " + key + " to " + id);
        timers.put(key, id);
    }

    void timerCancelled(String key, boolean found) {
        trace.add("cancels the timer " + key);
        if ((timers.remove(key) != null) != found) {
            broken("One winner", "the cancel of " + key + " answered " + found);
        }
    }

    void timerFires(String key, String id) {
        if (!timers.remove(key, id)) {
            broken("One winner", id + " fired after its timer was cancelled, replaced or done");
        }
        committed(key, id, false);
    }

    boolean isCommitted(String key, String id) {
        List<Committed> events = byKey.getOrDefault(key, List.of());
        return !events.isEmpty() && events.get(events.size() - 1).id().equals(id);
    }

    /**
     * An instance that has been told that a partition is gone starts nothing more of it. One attempt for each key may
     * have been on its way to the listener by then.
     *
     * @param lostAt null unless the instance has lost the key's partition
     */
    void begins(Scheduler.Jvm process, String listener, String key, Long lostAt) {
        if (lostAt != null
                && !scheduler.isOver()
                && !begunAfterLoss.add(List.of(process.name, listener, key, lostAt))) {
            broken("Fencing", listener + " went on with " + key + " after " + process.name + " had lost its partition");
        }
    }

    /** A listener that isn't transactional may see an event again. */
    void handled(String listener, String key, String id, boolean exactlyOnce) {
        if (scheduler.isOver()) {
            return;
        }
        trace.add(listener + " handles " + id + " of " + key);
        List<Committed> events = byKey.getOrDefault(key, List.of());
        int index = events.stream().map(Committed::id).toList().indexOf(id);
        int last = progress.getOrDefault(List.of(listener, key), -1);
        if (index < 0) {
            broken("Bound to the commit", listener + " got " + id + ", which was never committed");
        } else if (index <= last) {
            if (exactlyOnce) {
                broken("Exactly once", listener + " took effect twice for " + id);
            }
        } else {
            firstOwed(listener, events.subList(last + 1, index))
                    .ifPresent(skipped -> broken("Order per key", listener + " got " + id + " before " + skipped));
            progress.put(List.of(listener, key), index);
        }
    }

    /** Some event that one of these listeners has yet to handle. */
    Optional<String> outstanding(List<String> listeners) {
        return listeners.stream()
                .flatMap(listener -> byKey.entrySet().stream().flatMap(key -> {
                    int next = progress.getOrDefault(List.of(listener, key.getKey()), -1) + 1;
                    return firstOwed(
                            listener,
                            key.getValue().subList(next, key.getValue().size()))
                            .map(id -> listener + " never got " + id)
                            .stream();
                }))
                .findFirst()
                .or(() -> timers.keySet().stream().findFirst().map(key -> "The timer " + key + " never fired"));
    }

    private static Optional<String> firstOwed(String listener, List<Committed> events) {
        return events.stream()
                .filter(event -> event.byNewVersion() || !listener.equals(Instance.ADDED))
                .map(Committed::id)
                .findFirst();
    }

    /** It doesn't throw, since the kernel would take that for the listener's own failure. */
    void broken(String promise, String how) {
        scheduler.fail(new AssertionError(promise + ": " + how));
    }
}
