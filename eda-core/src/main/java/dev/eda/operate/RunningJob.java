package dev.eda.operate;

import dev.eda.Job;
import dev.eda.store.Progress;
import java.time.Instant;
import java.util.UUID;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;

/** A job's state, which its work advances. */
final class RunningJob implements Job, Progress {

    private static final Log log = LogFactory.getLog(RunningJob.class);

    private final String id = UUID.randomUUID().toString();
    private final String description;
    private final String who;
    private final Instant askedAt = Instant.now();
    private final CompletableFuture<Status> completion = new CompletableFuture<>();

    private State state = State.QUEUED;
    private long done;
    private long total;
    private boolean cancelled;
    private @Nullable String error;

    RunningJob(String description, String who) {
        this.description = description;
        this.who = who;
    }

    void run(Consumer<Progress> work) {
        if (!begin()) {
            return;
        }
        try {
            work.accept(this);
            end(State.DONE, null);
        } catch (CancellationException e) {
            end(State.CANCELLED, null);
        } catch (Refused e) {
            end(State.FAILED, e.getMessage());
        } catch (RuntimeException | Error e) {
            log.error("The job '" + description + "' failed", e);
            end(
                    State.FAILED,
                    NestedExceptionUtils.getMostSpecificCause(e).getClass().getName() + "; the log has more");
        }
    }

    private synchronized boolean begin() {
        if (!cancelled) {
            state = State.RUNNING;
        }
        return !cancelled;
    }

    private void end(State last, @Nullable String reason) {
        synchronized (this) {
            state = last;
            error = reason;
        }
        Audit.ended(status());
        completion.complete(status());
    }

    @Override
    public synchronized void expect(long more) {
        total += more;
        advance(0);
    }

    @Override
    public synchronized void advance(long more) {
        done += more;
        if (cancelled) {
            throw new CancellationException();
        }
    }

    @Override
    public synchronized Status status() {
        return new Status(
                id,
                description,
                who,
                askedAt,
                state,
                done,
                state == State.DONE || (total > 0 && done > total) ? done : total,
                error);
    }

    @Override
    public void cancel() {
        boolean queued;
        synchronized (this) {
            queued = state == State.QUEUED && !cancelled;
            cancelled = true;
        }
        if (queued) {
            end(State.CANCELLED, null);
        }
    }

    @Override
    public CompletableFuture<Status> completion() {
        return completion.copy();
    }
}
