package dev.eda.simulation;

import dev.eda.spi.LeaseStore;
import java.util.HashMap;
import java.util.Map;

final class MemoryLeases implements LeaseStore {

    private record Held(String owner, long expiresAt) {}

    private final MemoryDatabase database;
    private final Map<String, Held> leases = new HashMap<>();

    MemoryLeases(MemoryDatabase database) {
        this.database = database;
    }

    @Override
    public boolean acquire(String name, String owner) {
        Held held = leases.get(name);
        if (held == null || held.expiresAt() <= database.millis()) {
            leases.put(name, new Held(owner, 0));
        }
        return renew(name, owner);
    }

    @Override
    public boolean renew(String name, String owner) {
        if (!isOwner(name, owner)) {
            return false;
        }
        leases.put(name, new Held(owner, database.millis() + DURATION.toMillis()));
        return true;
    }

    @Override
    public void release(String name, String owner) {
        if (isOwner(name, owner)) {
            leases.remove(name);
        }
    }

    private boolean isOwner(String name, String owner) {
        return leases.containsKey(name) && leases.get(name).owner().equals(owner);
    }
}
