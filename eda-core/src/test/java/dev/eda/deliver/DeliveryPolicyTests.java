package dev.eda.deliver;

import static org.assertj.core.api.Assertions.assertThat;

import dev.eda.EventSerializationException;
import dev.eda.RetryAfterException;
import dev.eda.spi.Listener;
import dev.eda.workers.EngineClock;
import dev.eda.workers.ManualPlatform;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class DeliveryPolicyTests {

    private static final Duration PROBE_INTERVAL = Duration.ofSeconds(5);
    private static final Duration FIRST_PROBE = Duration.ofMillis(100);
    private static final Outcome FAILED = new Outcome.Failed(new IllegalStateException());
    private static final Listener MAILER = listener("mailer");

    private final ManualPlatform platform = new ManualPlatform();
    private final EngineClock clock = new EngineClock(platform);
    private final List<Instant> looks = new ArrayList<>();
    private final PausePolicy pauses = new PausePolicy(() -> looks.add(Instant.EPOCH));
    private final DeliveryPolicy policy = pauses.around(new CircuitBreaker(
            new CircuitBreaker.Settings(3, PROBE_INTERVAL),
            new RetrySchedule(
                    new RetrySettings(
                            5,
                            Duration.ofSeconds(1),
                            Backoff.FIXED,
                            Duration.ofMinutes(1),
                            List.of(),
                            id -> RetrySettings.Overrides.NONE),
                    0),
            clock,
            looks::add));

    @Test
    void failuresInARowBlockThatListenerAlone() {
        deliver(FAILED, FAILED, Outcome.HANDLED, FAILED, FAILED);
        assertThat(policy.blockedUntil("mailer")).isEmpty();

        assertThat(deliver(FAILED, Outcome.HANDLED)).containsExactly(FAILED, Outcome.BLOCKED);
        assertThat(policy.blockedUntil("mailer")).contains(clock.now().plus(FIRST_PROBE));
        assertThat(looks).containsExactly(clock.now().plus(FIRST_PROBE));
        assertThat(policy.deliver(listener("other"), null, Attempt.FIRST, () -> Outcome.HANDLED))
                .isEqualTo(Outcome.HANDLED);
    }

    @Test
    void anEventThatAConditionRejectsIsNoSuccess() {
        deliver(FAILED, Outcome.SKIPPED, FAILED, Outcome.SKIPPED, FAILED);
        platform.advance(PROBE_INTERVAL);

        assertThat(deliver(Outcome.SKIPPED, FAILED, FAILED))
                .containsExactly(Outcome.SKIPPED, Outcome.BLOCKED, Outcome.BLOCKED);
        assertThat(policy.blockedUntil("mailer").orElseThrow()).isAfter(clock.now());
    }

    @Test
    void retriesAndEventsThatWillNeverWorkDoNotCount() {
        for (int i = 0; i < 3; i++) {
            policy.deliver(MAILER, null, Attempt.FIRST.next(), () -> FAILED);
            deliver(new Outcome.Failed(new EventSerializationException("unreadable")));
        }

        assertThat(policy.blockedUntil("mailer")).isEmpty();
    }

    @Test
    void oneEventIsTriedInEachIntervalUntilOneSucceeds() {
        deliver(FAILED, FAILED, FAILED);

        platform.advance(PROBE_INTERVAL);
        assertThat(deliver(FAILED, Outcome.HANDLED))
                .as("a try spends no attempt")
                .containsOnly(Outcome.BLOCKED);
        platform.advance(PROBE_INTERVAL);
        assertThat(deliver(Outcome.HANDLED, Outcome.HANDLED)).containsOnly(Outcome.HANDLED);
        assertThat(looks).endsWith(Instant.EPOCH);
    }

    @Test
    void theTriesSlowDownToTheInterval() {
        deliver(FAILED, FAILED, FAILED);
        List<Duration> waits = new ArrayList<>();

        for (int i = 0; i < 30; i++) {
            waits.add(
                    Duration.between(clock.now(), policy.blockedUntil("mailer").orElseThrow()));
            platform.advance(waits.get(i));
            deliver(FAILED);
        }

        assertThat(waits).isSorted().startsWith(FIRST_PROBE).endsWith(PROBE_INTERVAL, PROBE_INTERVAL);
    }

    @Test
    void anExceptionThatOutlastsARecoveryBelongsToItsEventsForAWhile() {
        deliver(FAILED, FAILED, FAILED);
        platform.advance(PROBE_INTERVAL);

        assertThat(deliver(Outcome.HANDLED, FAILED, FAILED, FAILED, FAILED)).doesNotContain(Outcome.BLOCKED);

        platform.advance(Duration.ofMinutes(6));
        assertThat(deliver(FAILED, FAILED, FAILED, FAILED)).endsWith(FAILED, Outcome.BLOCKED);
    }

    @Test
    void aSecondOutageBlocksAgain() {
        deliver(FAILED, FAILED, FAILED);
        platform.advance(PROBE_INTERVAL);
        deliver(Outcome.HANDLED);
        platform.advance(PROBE_INTERVAL);

        assertThat(deliver(FAILED, FAILED, FAILED, FAILED)).endsWith(FAILED, Outcome.BLOCKED);
    }

    @Test
    void aRequestToBeCalledLaterIsNoFailure() {
        Outcome later = new Outcome.Failed(new RetryAfterException(Duration.ofSeconds(1)));

        assertThat(deliver(later, later, later, later)).containsOnly(later);
    }

    @Test
    void aPausedListenerIsNeverTried() {
        deliver(FAILED, FAILED, FAILED);
        pauses.pauseOnly(Set.of("mailer"));
        platform.advance(PROBE_INTERVAL);

        assertThat(deliver(Outcome.HANDLED)).containsExactly(Outcome.BLOCKED);
        assertThat(policy.blockedUntil("mailer")).contains(Instant.MAX);

        pauses.pauseOnly(Set.of());
        assertThat(deliver(Outcome.HANDLED)).containsExactly(Outcome.HANDLED);
    }

    /** What the policies make of first attempts that would end in these ways. */
    private List<Outcome> deliver(Outcome... ofTheListener) {
        return List.of(ofTheListener).stream()
                .map(outcome -> policy.deliver(MAILER, null, Attempt.FIRST, () -> outcome))
                .toList();
    }

    private static Listener listener(String id) {
        return new Listener(id, Set.of(), List.of(), Map.of(), Listener.Options.DEFAULTS, (events, context) -> {});
    }
}
