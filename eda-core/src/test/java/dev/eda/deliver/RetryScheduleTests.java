package dev.eda.deliver;

import static org.assertj.core.api.Assertions.assertThat;

import dev.eda.EventEnvelope;
import dev.eda.spi.Listener;
import java.io.EOFException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class RetryScheduleTests {

    private static final EventEnvelope EVENT = EventEnvelope.builder("d", "t").build();
    private static final Listener LISTENER =
            new Listener("id", Set.of(), List.of(), Map.of(), Listener.Options.DEFAULTS, (events, context) -> {});

    private static Duration waitAfter(int attempt, Backoff backoff, Throwable failure) {
        RetrySettings settings = new RetrySettings(
                5000,
                Duration.ofSeconds(1),
                backoff,
                Duration.ofMinutes(1),
                List.of(IOException.class),
                id -> RetrySettings.Overrides.NONE);
        return new RetrySchedule(settings, 0).after(LISTENER, EVENT, new Attempt(attempt, false, null), failure);
    }

    private static Duration waitAfter(int attempt, Backoff backoff) {
        return waitAfter(attempt, backoff, new IllegalStateException());
    }

    @Test
    void growsLinearlyOrNotAtAllUntilTheLastRetry() {
        assertThat(waitAfter(3, Backoff.LINEAR)).hasSeconds(3);
        assertThat(waitAfter(5000, Backoff.FIXED)).hasSeconds(1);
        assertThat(waitAfter(5001, Backoff.FIXED)).isNull();
    }

    @Test
    void doublesWithJitterUpToTheCap() {
        assertThat(waitAfter(4, Backoff.EXPONENTIAL)).isBetween(Duration.ofSeconds(6), Duration.ofSeconds(8));
        assertThat(waitAfter(5000, Backoff.EXPONENTIAL)).isBetween(Duration.ofSeconds(45), Duration.ofMinutes(1));
    }

    @Test
    void givesUpOnAWrappedSubclassOfANonRetryableException() {
        assertThat(waitAfter(1, Backoff.FIXED, new IllegalStateException(new EOFException())))
                .isNull();
    }
}
