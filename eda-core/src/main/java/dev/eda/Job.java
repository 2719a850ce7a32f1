package dev.eda;

import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** An operation that runs in the background, on the instance that was asked for it. Thread-safe. */
public interface Job {

    enum State {
        QUEUED,
        RUNNING,
        DONE,
        CANCELLED,
        FAILED
    }

    /**
     * How far a job has come.
     *
     * @param description holds no key or header value
     * @param total 0 until it is known
     * @param error why it failed, without any text of an event
     */
    record Status(
            String id,
            String description,
            String who,
            Instant askedAt,
            State state,
            long done,
            long total,
            @Nullable String error) {}

    Status status();

    /** Stops the job after its current batch. What it has done stays done. */
    void cancel();

    /** Completes with the last status, however the job ends. */
    CompletableFuture<Status> completion();
}
