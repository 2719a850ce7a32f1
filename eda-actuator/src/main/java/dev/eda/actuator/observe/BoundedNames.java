package dev.eda.actuator.observe;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Keeps names that may come from outside, as a webhook's types do, from making ever more meters. Thread-safe. */
final class BoundedNames {

    static final String OTHER = "other";

    private final int limit;
    private final Set<String> known = ConcurrentHashMap.newKeySet();

    BoundedNames(int limit) {
        this.limit = limit;
    }

    String of(String name) {
        if (known.contains(name)) {
            return name;
        }
        synchronized (this) {
            if (known.size() < limit) {
                known.add(name);
            }
            return known.contains(name) ? name : OTHER;
        }
    }
}
