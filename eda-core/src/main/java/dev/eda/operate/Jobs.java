package dev.eda.operate;

import dev.eda.Job;
import dev.eda.store.Progress;
import dev.eda.workers.Workers;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Runs jobs one at a time, so that two don't work on the same rows, and remembers the last few. Thread-safe. */
public final class Jobs implements AutoCloseable {

    private static final int REMEMBERED = 50;

    private final Deque<RunningJob> recent = new ArrayDeque<>();
    private final Executor threads;

    private CompletableFuture<?> last = CompletableFuture.completedFuture(true);

    public Jobs(Workers workers) {

        this.threads = workers.executor("eda-jobs-");
    }

    synchronized Job submit(String who, String description, Consumer<Progress> work) {
        if (recent.size() == REMEMBERED) {
            if (!recent.getLast().completion().isDone()) {
                throw new Refused("Too many jobs are waiting. Let them finish, or cancel some.");
            }
            recent.removeLast();
        }
        Audit.asked(who, description);
        RunningJob job = new RunningJob(description, who);
        recent.addFirst(job);
        last = last.whenCompleteAsync((result, failure) -> job.run(work), threads);
        return job;
    }

    synchronized List<Job> recent() {
        return List.copyOf(recent);
    }

    /** Waits for the running job's batch, which needs the connections that are about to close. */
    @Override
    public void close() {
        recent().forEach(Job::cancel);
        CompletableFuture<?> all;
        synchronized (this) {
            all = last;
        }
        all.copy()
                .orTimeout(10, TimeUnit.SECONDS)
                .handle((result, timedOut) -> true)
                .join();
    }
}
