package dev.eda.privacy;

import java.util.LinkedHashMap;
import java.util.Map;

/** A map that drops the entry which has been unused for longest. Not thread-safe. */
final class RecentlyUsed<K, V> extends LinkedHashMap<K, V> {

    private static final long serialVersionUID = 1;

    private final int capacity;

    RecentlyUsed(int capacity) {
        super(4, 0.75f, true);
        this.capacity = capacity;
    }

    @Override
    protected boolean removeEldestEntry(Map.Entry<K, V> eldest) {
        return size() > capacity;
    }
}
