package dev.eda.deliver;

import dev.eda.spi.EngineClock;
import dev.eda.spi.Listener;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/**
 * Blocks a listener that fails one event after another, so that an outage doesn't use up every event's retries. Only
 * first attempts that will be retried count, since a few bad events say nothing about the listener.
 */
public final class CircuitBreaker implements DeliveryPolicy {

    private static final Log log = LogFactory.getLog(CircuitBreaker.class);

    /** How many events in a row must fail, where 0 never blocks, and how often a blocked listener is tried. */
    public record Settings(int failures, Duration probeInterval) {}

    private final Settings settings;
    private final RetrySchedule schedule;
    private final EngineClock clock;
    private final Consumer<Instant> expectDue;
    private final Map<String, Integer> failuresInARow = new ConcurrentHashMap<>();
    private final Map<String, Instant> nextProbes = new ConcurrentHashMap<>();

    /** The consumer is told each time from which deferred events may run. */
    public CircuitBreaker(Settings settings, RetrySchedule schedule, EngineClock clock, Consumer<Instant> expectDue) {
        this.settings = settings;
        this.schedule = schedule;
        this.clock = clock;
        this.expectDue = expectDue;
    }

    @Override
    public Outcome deliver(Listener listener, Attempt attempt, Supplier<Outcome> next) {
        String id = listener.id();
        Instant probe = nextProbes.get(id);
        if (probe != null && (probe.isAfter(clock.now()) || !nextProbes.replace(id, probe, scheduleProbe()))) {
            return Outcome.BLOCKED;
        }
        Outcome outcome = next.get();
        if (outcome instanceof Outcome.Handled) {
            succeeded(id);
        } else if (outcome instanceof Outcome.Failed failed) {
            if (attempt.number() == 1 && schedule.retries(listener, attempt, failed.cause())) {
                failedFirstAttempt(id);
            }
        } else if (probe != null) {
            // The listener wasn't called, so another event gets this turn.
            nextProbes.replace(id, probe);
            expectDue.accept(probe);
        }
        return outcome;
    }

    @Override
    public Optional<Instant> blockedUntil(String listenerId) {
        return Optional.ofNullable(nextProbes.get(listenerId));
    }

    private void succeeded(String id) {
        if (!failuresInARow.isEmpty() && failuresInARow.remove(id) != null && nextProbes.remove(id) != null) {
            log.info("Listener " + id + " works again, and is resumed");
            expectDue.accept(Instant.EPOCH);
        }
    }

    private void failedFirstAttempt(String listenerId) {
        failuresInARow.compute(listenerId, (id, before) -> {
            int failures = before == null ? 1 : before + 1;
            if (failures == settings.failures()) {
                nextProbes.put(id, scheduleProbe());
                log.warn("Listener " + id + " failed " + failures + " events in a row, and is paused. Its events wait,"
                        + " and one is tried every " + settings.probeInterval().toMillis() + " ms until it succeeds.");
            }
            return failures;
        });
    }

    private Instant scheduleProbe() {
        Instant next = clock.now().plus(settings.probeInterval());
        expectDue.accept(next);
        return next;
    }
}
