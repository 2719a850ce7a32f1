package dev.eda.spi;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Limits that differ between one listener's tenants, and may change at any time. The methods must be quick. */
public interface TenantLimits {
    /** How many of the tenant's attempts may run at once on this instance; 1 or more. */
    int slotsOf(String tenant);

    /** It takes the place of the listener's {@code tenantRate}. */
    @Nullable
    Rate rateOf(String tenant);

    /** The time before which none of the tenant's attempts begins, or null. */
    @Nullable
    Instant heldUntil(String tenant);

    /** Whether its attempts take so long that parking its backlog costs little beside them. */
    boolean isSlow(String tenant);
}
