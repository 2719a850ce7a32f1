package dev.eda.memory;

import dev.eda.EventEnvelope;
import dev.eda.consume.Routed;
import dev.eda.consume.Work;
import java.time.Instant;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** An event in its lane, which runs once its transaction has committed. */
final class Queued implements Work.Event {

    private static final Log log = LogFactory.getLog(Queued.class);

    private final LocalListeners listeners;
    private final EventEnvelope event;
    private final CommitOutcome outcome;
    private final Object lane;
    private final boolean forBatch;

    Queued(LocalListeners listeners, EventEnvelope event, CommitOutcome outcome) {
        this.listeners = listeners;
        this.event = event;
        this.outcome = outcome;
        this.lane = Work.laneOf(event);
        this.forBatch = listeners.routeOf(event).batch();
    }

    @Override
    public Object lane() {
        return lane;
    }

    @Override
    public boolean isReady() {
        return outcome.isDecided();
    }

    @Override
    public boolean isForBatch() {
        return forBatch;
    }

    @Override
    public @Nullable Routed begin() {
        Instant committedAt = outcome.committedAt();
        return committedAt == null ? null : listeners.routed(event, committedAt);
    }

    @Override
    public void end(@Nullable Throwable engineFailure) {
        if (engineFailure != null) {
            log.error("Delivery of " + event + " failed inside EDA", engineFailure);
        }
    }
}
