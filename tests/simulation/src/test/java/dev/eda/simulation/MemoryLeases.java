package dev.eda.simulation;

import dev.eda.store.LeaseStore;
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
    public Acquisition acquire(String name, String owner) {
        Held held = leases.get(name);
        if (held == null || held.expiresAt() <= database.millis()) {
            leases.put(name, new Held(owner, 0));
        }
        return !renew(name, owner) ? Acquisition.REFUSED : held == null ? Acquisition.CLEAN : Acquisition.UNFINISHED;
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
    public void release(String name, String owner, boolean finished) {
        if (isOwner(name, owner)) {
            leases.compute(name, (same, held) -> finished ? null : new Held(owner, 0));
        }
    }

    private boolean isOwner(String name, String owner) {
        return leases.containsKey(name) && leases.get(name).owner().equals(owner);
    }
}
