package dev.eda.bridge;

import static java.util.Objects.requireNonNullElse;

import dev.eda.workers.Workers;
import java.lang.reflect.UndeclaredThrowableException;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.springframework.util.ReflectionUtils;

/**
 * Keeps a sender from waiting long for the database. The work runs on another thread, because the pool's time-out
 * belongs to the application, and nothing ends a read from a silent socket early.
 */
public record StoreDeadline(Workers workers) {

    /** GitHub gives up after ten seconds. */
    private static final Duration TIMEOUT = Duration.ofSeconds(5);

    /** Throws a {@link StoreTimeoutException} if the work is late. It gets a second more for each megabyte. */
    public void run(long bytes, Runnable work) {
        call(bytes, () -> {
            work.run();
            return true;
        });
    }

    private <T> T call(long bytes, Callable<T> work) {
        FutureTask<T> task = new FutureTask<>(work);
        workers.executor("eda-inbox-store-").execute(task);
        try {
            return task.get(TIMEOUT.plusSeconds(bytes >> 20).toMillis(), TimeUnit.MILLISECONDS);
        } catch (ExecutionException e) {
            ReflectionUtils.rethrowRuntimeException(requireNonNullElse(e.getCause(), e));
            throw new UndeclaredThrowableException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new StoreTimeoutException();
        } catch (TimeoutException e) {
            throw new StoreTimeoutException();
        } finally {
            // The interrupt ends a wait for the pool, so that no more threads stay behind than it has connections.
            task.cancel(true);
        }
    }

    /** The store, with this deadline on each call that a sender waits for. It commits with no outbox. */
    public ClaimStore around(ClaimStore store) {
        return new ClaimStore() {
            @Override
            public Outcome claim(String key, Duration lease) {
                return call(0, () -> store.claim(key, lease));
            }

            @Override
            public void confirm(String key, Duration timeToLive) {
                run(0, () -> store.confirm(key, timeToLive));
            }

            @Override
            public void release(String key) {
                run(0, () -> store.release(key));
            }

            @Override
            public boolean prune() {
                return store.prune();
            }
        };
    }
}
