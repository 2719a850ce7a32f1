package dev.eda.deliver;

import static java.util.Objects.requireNonNull;

import dev.eda.Redaction;
import dev.eda.spi.Listener;
import dev.eda.workers.EngineClock;
import dev.eda.workers.Problem;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * Blocks a listener that fails one event after another, so that an outage doesn't use up every event's retries. Only
 * first attempts that will be retried count. While it is blocked, single events are tried without spending an attempt:
 * quickly at first, since a run of bad events looks like an outage until a good one has been found.
 */
public final class CircuitBreaker implements DeliveryPolicy {

    private static final Log log = LogFactory.getLog(CircuitBreaker.class);

    private static final Duration FIRST_PROBE = Duration.ofMillis(100);
    private static final double PROBE_BACKOFF = 1.25;

    /** For how long after a success an exception counts as the fault of single events, once it has shown itself to be. */
    private static final Duration EXEMPT_FOR = Duration.ofMinutes(5);

    /** How many events in a row must fail, where 0 never blocks, and the longest time between two tries after that. */
    public record Settings(int failures, Duration probeInterval) {}

    /** One listener that has failed at some time. Its own lock guards it. */
    private static final class State {
        int failuresInARow;
        int probes;
        volatile @Nullable Instant nextProbe;
        Instant closedAt = Instant.MIN;
        Instant succeededAt = Instant.MIN;

        @Nullable
        Class<?> trippedBy;

        @Nullable
        Class<?> exempt;
    }

    private final Settings settings;
    private final RetrySchedule schedule;
    private final EngineClock clock;
    private final Consumer<Instant> expectDue;
    private final Map<String, State> states = new ConcurrentHashMap<>();

    /** The consumer is told each time from which deferred events may run. */
    public CircuitBreaker(Settings settings, RetrySchedule schedule, EngineClock clock, Consumer<Instant> expectDue) {
        this.settings = settings;
        this.schedule = schedule;
        this.clock = clock;
        this.expectDue = expectDue;
    }

    @Override
    public Outcome deliver(Listener listener, Attempt attempt, Supplier<Outcome> next) {
        State known = states.get(listener.id());
        Instant probe = known == null ? null : known.nextProbe;
        if (known != null && probe != null && !takeProbe(known, probe)) {
            return Outcome.BLOCKED;
        }
        Outcome outcome = next.get();
        if (outcome instanceof Outcome.Handled) {
            states.computeIfPresent(listener.id(), this::succeeded);
        } else if (outcome instanceof Outcome.Failed failed && RetrySchedule.retryAfter(failed.cause()) == null) {
            if (probe != null && schedule.retries(listener, Attempt.FIRST, failed.cause())) {
                log.debug("Listener " + listener.id() + " still fails", Redaction.of(failed.cause()));
                return Outcome.BLOCKED;
            }
            if (attempt.number() == 1 && schedule.retries(listener, attempt, failed.cause())) {
                failed(
                        listener.id(),
                        states.computeIfAbsent(listener.id(), unused -> new State()),
                        failed.cause().getClass());
            }
        } else if (known != null && probe != null && !(outcome instanceof Outcome.Failed)) {
            giveProbeBack(
                    known,
                    outcome instanceof Outcome.Deferred deferred
                                    && deferred.until().isAfter(probe)
                            ? deferred.until()
                            : probe);
        }
        return outcome;
    }

    @Override
    public Optional<Instant> blockedUntil(String listenerId) {
        return Optional.ofNullable(states.get(listenerId)).map(state -> state.nextProbe);
    }

    /** One for each blocked listener. */
    public Stream<Problem> problems() {
        return states.entrySet().stream()
                .filter(entry -> entry.getValue().nextProbe != null)
                .map(entry -> Problem.warning("Listener " + entry.getKey() + " fails every event with "
                        + requireNonNull(entry.getValue().trippedBy).getName() + ", so its events wait"));
    }

    private boolean takeProbe(State state, Instant probe) {
        synchronized (state) {
            boolean mine = !probe.isAfter(clock.now()) && probe.equals(state.nextProbe);
            if (mine) {
                scheduleProbe(state);
            }
            return mine;
        }
    }

    /** The listener wasn't called, so another event gets this turn. */
    private void giveProbeBack(State state, Instant at) {
        synchronized (state) {
            if (state.nextProbe != null) {
                state.probes--;
                state.nextProbe = at;
                expectDue.accept(at);
            }
        }
    }

    private State succeeded(String id, State state) {
        synchronized (state) {
            state.failuresInARow = 0;
            state.succeededAt = clock.now();
            if (state.nextProbe != null) {
                state.nextProbe = null;
                state.closedAt = state.succeededAt;
                log.info("Listener " + id + " works again, and is resumed");
                expectDue.accept(Instant.EPOCH);
            }
            return state;
        }
    }

    private void failed(String id, State state, Class<?> exception) {
        synchronized (state) {
            Instant now = clock.now();
            // An outage would have ended with the success. An exception that goes on after it belongs to its events.
            if (exception.equals(state.trippedBy) && now.isBefore(state.closedAt.plus(settings.probeInterval()))) {
                state.exempt = exception;
            }
            if (now.isAfter(state.succeededAt.plus(EXEMPT_FOR))
                    || now.isAfter(state.closedAt.plus(EXEMPT_FOR.multipliedBy(12)))) {
                state.exempt = null;
            }
            if (!exception.equals(state.exempt) && ++state.failuresInARow == settings.failures()) {
                state.trippedBy = exception;
                state.probes = 0;
                scheduleProbe(state);
                log.warn(
                        "Listener " + id + " failed " + settings.failures()
                                + " events in a row, and is paused. Its events wait, and single ones are tried until one succeeds.");
            }
        }
    }

    private void scheduleProbe(State state) {
        double millis = FIRST_PROBE.toMillis() * Math.pow(PROBE_BACKOFF, state.probes++);
        Instant next = clock.now().plusMillis((long)
                Math.min(millis, (double) settings.probeInterval().toMillis()));
        state.nextProbe = next;
        expectDue.accept(next);
    }
}
