package dev.eda.spi;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;

/**
 * A background thread that repeats one job. When the job fails it backs off, and logs the first failure, one line a
 * minute after that, and the recovery. It can be started again after a stop; repeating either is harmless.
 */
public final class Loop {

    private static final Log log = LogFactory.getLog(Loop.class);
    private static final Duration FIRST_BACKOFF = Duration.ofMillis(100);
    private static final Duration MAX_BACKOFF = Duration.ofSeconds(3);
    private static final long REMINDER_NANOS = TimeUnit.MINUTES.toNanos(1);

    public interface Job {

        /** Does one round, and returns how long to wait before the next unless woken. */
        Duration round();

        /** Runs on the loop's thread after the last round. */
        default void finish() {}
    }

    private final String name;
    private final Job job;
    private final boolean keepsJvmAlive;
    private final Signal work = new Signal();
    private final Signal stop = new Signal();

    private volatile boolean running;
    private volatile @Nullable Thread thread;

    private volatile @Nullable Problem problem;

    // Only the loop's thread touches these.
    private int failures;
    private long lastLogged;

    private Loop(String name, Job job, boolean keepsJvmAlive) {
        this.name = name;
        this.job = job;
        this.keepsJvmAlive = keepsJvmAlive;
    }

    public static Loop daemon(String name, Job job) {
        return new Loop(name, job, false);
    }

    public static Loop keepingJvmAlive(String name, Job job) {
        return new Loop(name, job, true);
    }

    public synchronized void start() {
        if (running) {
            return;
        }
        Thread previous = thread;
        Thread next = new Thread(() -> run(previous), name);
        next.setDaemon(!keepsJvmAlive);
        thread = next;
        running = true;
        next.start();
    }

    public boolean isRunning() {
        return running;
    }

    public void wakeUp() {
        work.raise();
    }

    /** Present while its rounds fail. It names only the exception's class, since a database's message may quote a row. */
    public Optional<Problem> problem() {
        return Optional.ofNullable(running ? problem : null);
    }

    /** Waits on the loop's thread, deaf to {@link #wakeUp()}. */
    public void pause(Duration duration) {
        stop.await(duration);
    }

    public synchronized void requestStop() {
        running = false;
        stop.raise();
        work.raise();
    }

    /** Stops the loop, and waits for its thread to end. */
    public void stop(Duration patience) {
        requestStop();
        Thread stopping = thread;
        if (stopping != null && !join(stopping, Math.max(1, patience.toMillis()))) {
            log.warn(name + " didn't stop within " + patience.toSeconds() + " s");
        }
    }

    private void run(@Nullable Thread previous) {
        // A stop that ran out of patience may have left the last thread at work on the same job.
        if (previous != null) {
            join(previous, 0);
        }
        while (running && Thread.currentThread().equals(thread)) {
            try {
                Duration wait = job.round();
                succeeded();
                if (!wait.isZero()) {
                    work.await(wait);
                }
            } catch (RuntimeException | Error e) {
                pause(failed(e));
            }
        }
        try {
            job.finish();
        } catch (RuntimeException e) {
            log.warn(name + " didn't stop cleanly: " + NestedExceptionUtils.getMostSpecificCause(e));
        }
    }

    private void succeeded() {
        if (failures > 0) {
            log.info(name + " has recovered, after " + failures + " failed tries");
            failures = 0;
            problem = null;
        }
    }

    private Duration failed(Throwable e) {
        problem = Problem.failure(name + " is failing with "
                + NestedExceptionUtils.getMostSpecificCause(e).getClass().getName() + "; the log has more");
        if (failures++ == 0) {
            log.warn(name + " failed, and will keep trying", e);
            lastLogged = System.nanoTime();
        } else if (System.nanoTime() - lastLogged > REMINDER_NANOS) {
            log.warn(name + " is still failing: " + NestedExceptionUtils.getMostSpecificCause(e));
            lastLogged = System.nanoTime();
        }
        Duration backoff = FIRST_BACKOFF.multipliedBy(1L << Math.min(failures - 1, 10));
        return backoff.compareTo(MAX_BACKOFF) < 0 ? backoff : MAX_BACKOFF;
    }

    private static boolean join(Thread other, long millis) {
        try {
            other.join(millis);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return !other.isAlive();
    }
}
