package dev.eda.operate;

import dev.eda.Job;
import dev.eda.spi.Progress;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Runs jobs one at a time, so that two don't work on the same rows, and remembers the last few. Thread-safe. */
public final class Jobs implements AutoCloseable {

    private static final int REMEMBERED = 50;

    private final Deque<RunningJob> recent = new ArrayDeque<>();
    private final ExecutorService thread = Executors.newSingleThreadExecutor(work -> {
        Thread worker = new Thread(work, "eda-jobs");
        worker.setDaemon(true);
        return worker;
    });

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
        thread.execute(() -> job.run(work));
        return job;
    }

    synchronized List<Job> recent() {
        return List.copyOf(recent);
    }

    /** Waits for the running job's batch, which needs the connections that are about to close. */
    @Override
    public void close() {
        recent().forEach(Job::cancel);
        thread.shutdown();
        try {
            if (!thread.awaitTermination(10, TimeUnit.SECONDS)) {
                thread.shutdownNow();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
