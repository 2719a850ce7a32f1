package dev.eda.spi;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The limits on how one listener gets its events; null stands for the default. */
public record FlowControl(
        @Nullable Duration timeout,
        @Nullable Integer concurrency,
        @Nullable Rate rate,
        @Nullable Rate tenantRate,
        @Nullable Duration debounce,
        @Nullable Integer maxBatch,
        @Nullable Duration maxWait,
        @Nullable Boolean shareCommit) {

    public static final FlowControl DEFAULTS = new FlowControl(null, null, null, null, null, null, null, null);

    /** These settings, and the others where these have none. */
    public FlowControl or(FlowControl other) {
        return new FlowControl(
                timeout != null ? timeout : other.timeout,
                concurrency != null ? concurrency : other.concurrency,
                rate != null ? rate : other.rate,
                tenantRate != null ? tenantRate : other.tenantRate,
                debounce != null ? debounce : other.debounce,
                maxBatch != null ? maxBatch : other.maxBatch,
                maxWait != null ? maxWait : other.maxWait,
                shareCommit != null ? shareCommit : other.shareCommit);
    }

    public boolean sharesCommit() {
        return Boolean.TRUE.equals(shareCommit);
    }

    /** Whether an event may have to wait, so that it can't run on its publisher's thread. */
    public boolean delays() {
        return rate != null || tenantRate != null || debounce != null || maxWait != null || concurrency != null;
    }
}
