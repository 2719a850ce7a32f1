package dev.eda.webhooks.outgoing.send;

import static java.util.Objects.requireNonNullElse;

import dev.eda.spi.Rate;
import dev.eda.spi.TenantLimits;
import dev.eda.webhooks.outgoing.endpoint.Directory;
import dev.eda.webhooks.outgoing.endpoint.Endpoint;
import dev.eda.webhooks.outgoing.web.Reply;
import dev.eda.workers.EngineClock;
import dev.eda.workers.Stopwatch;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Tells the scheduler how fast each endpoint may be called. An endpoint begins with one slot and gains one with each
 * success, so one that hangs holds a single thread. Thread-safe.
 */
public final class Pacing implements TenantLimits {
    private static final Set<Integer> SLOW_DOWN = Set.of(429, 502, 503, 504);
    private static final Duration SLOW = Duration.ofMillis(250);
    private static final Duration LONGEST_HOLD = Duration.ofMinutes(1);
    private static final Duration WAIT_FOR_SLOT = Duration.ofSeconds(1);

    /**
     * How an endpoint's latest requests from this instance have gone.
     *
     * @param usualMillis a moving average of their durations
     * @param hangs whether the last was slow and got no reply
     */
    record Pace(
            int slots, double usualMillis, boolean hangs, Instant heldUntil, Instant succeededAt, int failuresInARow) {
        static final Pace NEW = new Pace(1, 0, false, Instant.MIN, Instant.MIN, 0);
    }

    private final Directory directory;
    private final int concurrency;
    private final int maxSlots;
    private final EngineClock clock;
    private final Map<String, Pace> paces = new ConcurrentHashMap<>();
    private final AtomicInteger hanging = new AtomicInteger();

    /** The concurrency is the number of requests at once, to all endpoints together. */
    public Pacing(Directory directory, int concurrency, EngineClock clock) {
        this.directory = directory;
        this.concurrency = concurrency;
        this.maxSlots = Math.max(32, concurrency / 8);
        this.clock = clock;
    }

    int concurrency() {
        return concurrency;
    }

    Pace of(String endpointId) {
        return paces.getOrDefault(endpointId, Pace.NEW);
    }

    /** Makes a request, and learns from it. */
    Reply around(String endpointId, Stopwatch time, Supplier<Reply> request) {
        int counted = of(endpointId).hangs() ? 1 : 0;
        hanging.addAndGet(counted);
        try {
            Reply reply = request.get();
            paces.compute(
                    endpointId, (id, before) -> after(requireNonNullElse(before, Pace.NEW), reply, time.elapsed()));
            return reply;
        } finally {
            hanging.addAndGet(-counted);
        }
    }

    private Pace after(Pace before, Reply reply, Duration took) {
        Instant now = clock.now();
        double usual = 0.8 * before.usualMillis() + 0.2 * (double) took.toMillis();
        if (reply.isSuccess()) {
            return new Pace(Math.min(maxSlots, before.slots() + 1), usual, false, before.heldUntil(), now, 0);
        }
        Integer status = reply.status();
        int slots = status == null ? 1 : SLOW_DOWN.contains(status) ? Math.max(1, before.slots() / 2) : before.slots();
        Instant heldUntil = reply.is(429)
                ? now.plus(Collections.min(List.of(reply.wantedDelay(now), LONGEST_HOLD)))
                : before.heldUntil();
        return new Pace(
                slots,
                usual,
                status == null && took.compareTo(SLOW) >= 0,
                heldUntil,
                before.succeededAt(),
                before.failuresInARow() + 1);
    }

    @Override
    public int slotsOf(String tenant) {
        return of(WebhookQueue.endpointOf(tenant)).slots();
    }

    @Override
    public @Nullable Rate rateOf(String tenant) {
        Endpoint endpoint = directory.find(WebhookQueue.endpointOf(tenant));
        return endpoint == null || !endpoint.isEnabled() ? null : endpoint.rate();
    }

    /** Those that are known to hang get half the slots between them, however many they are. */
    @Override
    public @Nullable Instant heldUntil(String tenant) {
        Pace pace = of(WebhookQueue.endpointOf(tenant));
        Instant now = clock.now();
        if (pace.heldUntil().isAfter(now)) {
            return pace.heldUntil();
        }
        return pace.hangs() && hanging.get() >= Math.max(1, concurrency / 2) ? now.plus(WAIT_FOR_SLOT) : null;
    }

    @Override
    public boolean isSlow(String tenant) {
        return of(WebhookQueue.endpointOf(tenant)).usualMillis() >= (double) SLOW.toMillis();
    }

    /** Forgets the endpoints that are deleted or disabled. */
    public void prune() {
        paces.keySet()
                .removeIf(id -> Optional.ofNullable(directory.find(id))
                        .filter(Endpoint::isEnabled)
                        .isEmpty());
    }
}
