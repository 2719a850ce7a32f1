package dev.eda.memory;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** The outcome of a transaction, for which its events wait in their lanes. */
final class CommitOutcome {

    private @Nullable Instant committedAt;
    private volatile boolean decided;

    static CommitOutcome open(Instant at) {
        CommitOutcome outcome = new CommitOutcome();
        outcome.decide(at);
        return outcome;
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
