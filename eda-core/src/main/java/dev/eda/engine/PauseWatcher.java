package dev.eda.engine;

import dev.eda.store.Pauses;
import dev.eda.workers.Loop;
import dev.eda.workers.Workers;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** Applies the operators' pauses to this instance's consumers. */
final class PauseWatcher {

    private static final Duration LOOK_EVERY = Duration.ofSeconds(2);

    private final Pauses pauses;
    private final Memberships memberships;
    private final Consumer<Map<String, Set<String>>> byGroup;
    private final Loop loop;

    PauseWatcher(Pauses pauses, Memberships memberships, Consumer<Map<String, Set<String>>> byGroup, Workers workers) {
        this.loop = workers.loop("eda-pauses", () -> {
            apply();
            return LOOK_EVERY;
        });
        this.pauses = pauses;
        this.memberships = memberships;
        this.byGroup = byGroup;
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
        byGroup.accept(pauses.of(memberships.durableGroups()));
    }
}
