package dev.eda.memory;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** The outcome of a transaction, for which its events wait in their lanes. */
final class Gate {

    private @Nullable Instant committedAt;
    private volatile boolean decided;

    static Gate open(Instant at) {
        Gate gate = new Gate();
        gate.decide(at);
        return gate;
    }

    /** Null stands for a rollback. */
    void decide(@Nullable Instant committedAt) {
        this.committedAt = committedAt;
        decided = true;
    }

    boolean isDecided() {
        return decided;
    }

    @Nullable
    Instant committedAt() {
        return committedAt;
    }
}
