package dev.eda.engine;

import dev.eda.spi.Loop;
import dev.eda.spi.Pauses;
import dev.eda.spi.Workers;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Applies the operators' pauses to this instance's consumers. */
final class PauseWatcher {

    private static final Duration LOOK_EVERY = Duration.ofSeconds(2);

    private final Pauses pauses;
    private final Memberships memberships;
    private final Collection<DurableBus> buses;
    private final Loop loop;
    private volatile Set<String> paused = Set.of();

    PauseWatcher(Pauses pauses, Memberships memberships, Collection<DurableBus> buses, Workers workers) {
        this.loop = workers.loop("eda-pauses", () -> {
            apply();
            return LOOK_EVERY;
        });
        this.pauses = pauses;
        this.memberships = memberships;
        this.buses = buses;
    }

    /** They apply before this returns, so that a restart doesn't let a paused listener run for a moment. */
    void start() {
        apply();
        loop.start();
    }

    void stop() {
        loop.stop(Duration.ofSeconds(1));
    }

    synchronized void apply() {
        Map<String, Set<String>> byGroup = pauses.of(memberships.durableGroups());
        paused = byGroup.values().stream()
                .flatMap(Set::stream)
                .filter(id -> !id.equals(Pauses.WHOLE_GROUP))
                .collect(Collectors.toUnmodifiableSet());
        buses.forEach(bus -> bus.applyPauses(byGroup));
    }

    Set<String> paused() {
        return paused;
    }
}
