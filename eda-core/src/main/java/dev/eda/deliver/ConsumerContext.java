package dev.eda.deliver;

import dev.eda.ListenerInterceptor;
import dev.eda.spi.Monitor;
import dev.eda.spi.Tenants;
import dev.eda.store.RateStore;
import dev.eda.workers.EngineClock;
import dev.eda.workers.Workers;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What all consumers share.
 *
 * @param concurrency how many keys a listener handles at once, unless it has a number of its own
 * @param shutdownTimeout how long a stop waits for running listeners
 */
public record ConsumerContext(
        EventReader reader,
        Supplier<List<ListenerInterceptor>> interceptors,
        RetrySettings retries,
        CircuitBreaker.Settings breaker,
        DeadLetterReporter reporter,
        MemoryDeadLetters memoryDeadLetters,
        Watchdog watchdog,
        int concurrency,
        Duration shutdownTimeout,
        Workers workers,
        Tenants tenants,
        Supplier<Monitor> monitor) {

    /** Few, because each holds up its key, and is lost in a restart. */
    public static final int RETRIES_IN_LANE = 3;

    /** Half an hour, at the default delay. */
    public static final int RETRIES_PARKED = 60;

    public EngineClock clock() {
        return workers.clock();
    }

    /** For listeners whose receipts and rates no database keeps. */
    public Delivery delivery() {
        return delivery(null, null);
    }

    public Delivery delivery(@Nullable GroupReceipts receipts, @Nullable RateStore rates) {
        return new Delivery(
                interceptors,
                new ListenerTransactions(receipts, new SharedCommits(interceptors, workers), monitor),
                new RateLimits(rates, clock()),
                watchdog,
                tenants);
    }

    public RetrySchedule schedule(int defaultRetries) {
        return new RetrySchedule(retries, defaultRetries);
    }
}
