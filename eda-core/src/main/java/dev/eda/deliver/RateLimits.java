package dev.eda.deliver;

import static java.util.Objects.requireNonNull;

import dev.eda.TenantNames;
import dev.eda.spi.FlowControl;
import dev.eda.spi.Listener;
import dev.eda.spi.Rate;
import dev.eda.spi.TenantLimits;
import dev.eda.store.RateStore;
import dev.eda.workers.EngineClock;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * Spreads the attempts of listeners that have a rate. An instance reserves a short period in the store, and makes that
 * period's attempts, so a high rate needs few calls to the store. Thread-safe.
 */
public final class RateLimits {

    private static final Log log = LogFactory.getLog(RateLimits.class);

    private static final long PERIOD_MICROS = 100_000;

    /** Permits that are used later than this would add to those of another instance's period. */
    private static final long LATEST_MICROS = 200_000;

    private static final Duration WHILE_RESERVING = Duration.ofMillis(5);
    private static final Duration AFTER_FAILURE = Duration.ofSeconds(1);

    /** The longest that a tenant waits by a rate that may have been changed meanwhile. */
    private static final Duration UNTIL_RECHECK = Duration.ofSeconds(5);

    private static final class Permits {
        long left;
        long nextAt;
        boolean reserving;
    }

    private final RateStore store;
    private final EngineClock clock;
    private final Map<String, Permits> byListener = new ConcurrentHashMap<>();

    /** Without a store, each instance keeps to the rate by itself. */
    public RateLimits(@Nullable RateStore store, EngineClock clock) {
        Map<String, Long> reservedUntil = new ConcurrentHashMap<>();
        this.store = store != null
                ? store
                : (id, now, length) ->
                        reservedUntil.merge(id, now + length, (until, same) -> Math.max(until, now) + length) - length;
        this.clock = clock;
    }

    /** Takes a permit of each rate that the listener has and returns null, or else says when to ask again. */
    Outcome.@Nullable Deferred acquire(Listener listener, @Nullable String tenant) {
        FlowControl flow = listener.options().flow();
        Rate ofTenant = flow.tenantRate();
        TenantLimits limits = listener.handler().tenantLimits();
        if (limits != null && tenant != null) {
            Instant held = limits.heldUntil(tenant);
            if (held != null) {
                return new Outcome.Deferred(held, Outcome.Reason.TENANT_RATE);
            }
            ofTenant = limits.rateOf(tenant);
        }
        // What a former rate has reserved mustn't hold up the present one, so a rate that can change is part of the
        // name.
        String name =
                limits == null || ofTenant == null ? listener.id() : listener.id() + "@" + ofTenant.intervalMicros();
        // The events without a tenant count as one more tenant.
        String share = ofTenant == null ? "" : TenantNames.qualify(tenant == null ? "" : tenant, name);
        Instant later = ofTenant == null ? null : acquire(share, ofTenant);
        if (later != null) {
            Instant recheck = limits == null ? later : clock.now().plus(UNTIL_RECHECK);
            return new Outcome.Deferred(recheck.isBefore(later) ? recheck : later, Outcome.Reason.TENANT_RATE);
        }
        later = flow.rate() == null ? null : acquire(listener.id(), flow.rate());
        if (later == null) {
            return null;
        }
        if (ofTenant != null) {
            giveBack(share, ofTenant);
        }
        return new Outcome.Deferred(later, Outcome.Reason.RATE);
    }

    private void giveBack(String name, Rate rate) {
        Permits permits = requireNonNull(byListener.get(name));
        synchronized (permits) {
            permits.left++;
            permits.nextAt -= rate.intervalMicros();
        }
    }

    /** Takes a permit and returns null, or else returns when to ask again. */
    @Nullable
    Instant acquire(String listenerId, Rate rate) {
        Permits permits = byListener.computeIfAbsent(listenerId, unused -> new Permits());
        long interval = rate.intervalMicros();
        // A test's reservations would otherwise lie in the future of the next test, whose clock has been put back.
        long now = (clock.now().toEpochMilli() + clock.rewoundMillis()) * 1000;
        synchronized (permits) {
            if (permits.reserving) {
                return clock.now().plus(WHILE_RESERVING);
            }
            if (permits.left > 0 && now - permits.nextAt <= Math.max(LATEST_MICROS, interval / 2)) {
                return take(permits, now, interval);
            }
            permits.reserving = true;
        }
        long count = Math.max(1, PERIOD_MICROS / interval);
        long start = -1;
        try {
            start = store.reserve(listenerId, now, count * interval);
        } catch (RuntimeException e) {
            log.warn("The rate of listener " + TenantNames.nameOf(listenerId)
                    + " can't be checked, so its events wait: " + e);
        }
        synchronized (permits) {
            permits.reserving = false;
            permits.left = start < 0 ? 0 : count;
            permits.nextAt = start;
            return start < 0 ? clock.now().plus(AFTER_FAILURE) : take(permits, now, interval);
        }
    }

    private @Nullable Instant take(Permits permits, long now, long interval) {
        if (permits.nextAt > now) {
            return Instant.ofEpochMilli((permits.nextAt + 999) / 1000 - clock.rewoundMillis());
        }
        permits.left--;
        permits.nextAt += interval;
        return null;
    }
}
