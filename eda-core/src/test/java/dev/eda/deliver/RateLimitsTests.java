package dev.eda.deliver;

import static org.assertj.core.api.Assertions.assertThat;

import dev.eda.DeliveryContext;
import dev.eda.EventEnvelope;
import dev.eda.spi.Listener;
import dev.eda.spi.Rate;
import dev.eda.spi.TenantLimits;
import dev.eda.store.RateStore;
import dev.eda.workers.EngineClock;
import dev.eda.workers.ManualPlatform;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.assertj.core.data.Percentage;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RateLimitsTests {

    private final ManualPlatform platform = new ManualPlatform();
    private final EngineClock clock = new EngineClock(platform);
    private long reservedUntil;
    private int reservations;

    private final RateStore store = (listenerId, now, length) -> {
        reservations++;
        reservedUntil = Math.max(reservedUntil, now) + length;
        return reservedUntil - length;
    };

    @ParameterizedTest
    @ValueSource(ints = {1, 7, 20, 500, 10_000})
    void threeInstancesTogetherKeepToTheRateWithFewReservations(int perSecond) {
        Rate rate = new Rate(1_000_000 / perSecond);
        List<RateLimits> instances =
                Stream.generate(() -> new RateLimits(store, clock)).limit(3).toList();
        int permits = 0;

        for (int millis = 0; millis < 20_000; millis++) {
            for (RateLimits instance : instances) {
                while (instance.acquire("mailer", rate) == null) {
                    permits++;
                }
            }
            platform.advance(Duration.ofMillis(1));
        }

        assertThat(permits).isCloseTo(20 * perSecond, Percentage.withPercentage(2));
        assertThat(reservations).isLessThanOrEqualTo(20 * 20);
    }

    @Test
    void aQuietTimeSavesUpNoPermits() {
        RateLimits limits = new RateLimits(null, clock);
        Rate rate = new Rate(1_000);
        limits.acquire("mailer", rate);

        platform.advance(Duration.ofMinutes(1));

        assertThat(limits.acquire("mailer", rate)).isNull();
        assertThat(limits.acquire("mailer", rate)).isEqualTo(clock.now().plusMillis(1));
        assertThat(limits.acquire("other", rate)).isNull();
    }

    @Test
    void nothingRunsWhileTheStoreIsDown() {
        RateLimits limits = new RateLimits(
                (listenerId, now, length) -> {
                    throw new IllegalStateException();
                },
                clock);

        assertThat(limits.acquire("mailer", new Rate(1_000))).isAfter(clock.now());
    }

    @Test
    void aTenantsChangedRateAppliesWithinSeconds() {
        ChangingRate handler = new ChangingRate();
        Listener listener = new Listener("sender", Set.of(), List.of(), Map.of(), Listener.Options.DEFAULTS, handler);
        RateLimits limits = new RateLimits(null, clock);
        assertThat(limits.acquire(listener, "north")).isNull();
        assertThat(limits.acquire(listener, "north").until())
                .isEqualTo(clock.now().plusSeconds(5));
        platform.advance(Duration.ofSeconds(5));
        assertThat(limits.acquire(listener, "north")).isNotNull();

        handler.rate = new Rate(100_000);

        assertThat(limits.acquire(listener, "north")).isNull();
        assertThat(limits.acquire(listener, "north").until())
                .isEqualTo(clock.now().plusMillis(100));
    }

    private static final class ChangingRate implements Listener.Handler, TenantLimits {
        Rate rate = new Rate(TimeUnit.DAYS.toMicros(1));

        @Override
        public void handle(List<EventEnvelope> events, DeliveryContext context) {}

        @Override
        public TenantLimits tenantLimits() {
            return this;
        }

        @Override
        public int slotsOf(String tenant) {
            return 1;
        }

        @Override
        public Rate rateOf(String tenant) {
            return rate;
        }

        @Override
        public Instant heldUntil(String tenant) {
            return null;
        }

        @Override
        public boolean isSlow(String tenant) {
            return false;
        }
    }
}
