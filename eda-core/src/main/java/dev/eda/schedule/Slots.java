package dev.eda.schedule;

import dev.eda.spi.TenantLimits;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How much of the scheduler one listener may use.
 *
 * @param concurrency how many of its lanes may run at once
 * @param needsShare whether each run also takes one of the scheduler's {@link Scheduler.Shares}
 * @param maxBatch how many tasks may run together
 * @param maxWait how long tasks wait for a batch to fill
 * @param batchesOneLane whether the tasks that run together must be of one lane
 */
public record Slots(
        String listenerId,
        int concurrency,
        boolean needsShare,
        int maxBatch,
        Duration maxWait,
        boolean batchesOneLane,
        @Nullable TenantLimits tenantLimits) {

    public Slots(
            String listenerId,
            int concurrency,
            boolean needsShare,
            int maxBatch,
            Duration maxWait,
            boolean batchesOneLane) {
        this(listenerId, concurrency, needsShare, maxBatch, maxWait, batchesOneLane, null);
    }
}
