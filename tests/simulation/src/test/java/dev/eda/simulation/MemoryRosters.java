package dev.eda.simulation;

import dev.eda.store.LeaseStore;
import dev.eda.store.Roster;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** One group's roster. */
final class MemoryRosters {

    private static final Duration GRACE = Duration.ofMinutes(5);

    private final MemoryDatabase database;
    private final List<Row> rows = new ArrayList<>();

    MemoryRosters(MemoryDatabase database) {
        this.database = database;
    }

    Roster ofNewInstance() {
        return new Row();
    }

    private final class Row implements Roster {
        private List<Entry> listeners = List.of();
        private long expiresAt;
        private boolean left;

        @Override
        public void join(List<Entry> entries) {
            if (!rows.contains(this)) {
                rows.add(this);
            }
            listeners = entries;
            expiresAt = database.millis() + LeaseStore.DURATION.toMillis();
        }

        @Override
        public boolean heartbeat() {
            boolean due = expiresAt - database.millis()
                    <= LeaseStore.DURATION.minus(LeaseStore.HEARTBEAT).toMillis();
            if (due) {
                join(listeners);
            }
            return due;
        }

        @Override
        public Set<Member> others() {
            long now = database.millis();
            return rows.stream()
                    .filter(other -> !other.listeners.equals(listeners))
                    .filter(other -> other.expiresAt > now
                            || (rows.indexOf(other) > rows.indexOf(this) && other.expiresAt > now - GRACE.toMillis()))
                    .map(other -> new Member(other.listeners, other.expiresAt > now))
                    .collect(Collectors.toSet());
        }

        @Override
        public int recentCrashes() {
            return (int) rows.stream()
                    .filter(other -> !other.left && other.expiresAt <= database.millis())
                    .count();
        }

        @Override
        public void leave() {
            left = true;
            expiresAt = database.millis();
        }
    }
}
