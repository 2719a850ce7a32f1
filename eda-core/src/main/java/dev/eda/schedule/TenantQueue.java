package dev.eda.schedule;

import dev.eda.spi.TenantLimits;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** The lanes of one tenant that wait for one listener. The scheduler's lock guards it. */
final class TenantQueue {

    final ListenerQueue listener;
    final @Nullable String tenant;
    final Deque<Lane> runnable = new ArrayDeque<>();
    int tasks;
    int running;

    /** Whether it is in line for one of the listener's slots. */
    boolean scheduled;

    /** When it was first seen that no run has begun or ended; null once one has. That spares each run a look at the clock. */
    @Nullable
    Instant stillSince;

    /** Nothing starts before this time. */
    @Nullable
    Instant throttledUntil;

    /** When the batch that is filling goes out anyway. */
    @Nullable
    Instant gatherUntil;

    TenantQueue(ListenerQueue listener, @Nullable String tenant) {
        this.listener = listener;
        this.tenant = tenant;
    }

    /** To be asked while it has a lane in line. */
    Task next() {
        return runnable.element().tasks.element();
    }

    /** To be asked while it has a lane in line. */
    boolean hasAllItsSlots() {
        TenantLimits limits = next().slots.tenantLimits();
        return limits != null && tenant != null && running >= limits.slotsOf(tenant);
    }

    boolean isSlowAndWaiting() {
        TenantLimits limits = runnable.isEmpty() ? null : next().slots.tenantLimits();
        return limits != null && tenant != null && limits.isSlow(tenant);
    }
}
