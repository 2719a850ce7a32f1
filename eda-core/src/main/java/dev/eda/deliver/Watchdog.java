package dev.eda.deliver;

import static java.util.Objects.requireNonNullElse;

import dev.eda.EventEnvelope;
import dev.eda.ListenerTimeoutException;
import dev.eda.spi.CurrentEvent;
import dev.eda.spi.Listener;
import dev.eda.workers.Loop;
import dev.eda.workers.Problem;
import dev.eda.workers.Stopwatch;
import dev.eda.workers.Workers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * Ends attempts that take too long, and reports those that take long. It finds them by looking at each thread now and
 * then, so that an attempt reads no clock and sets no timer. Thread-safe.
 */
public final class Watchdog {

    private static final Log log = LogFactory.getLog(Watchdog.class);

    private static final Duration SLOWEST_LOOK = Duration.ofSeconds(1);
    private static final Duration QUICKEST_LOOK = Duration.ofMillis(10);

    /** Short enough for health to show it within a minute. */
    private static final Duration REPORT_AFTER = Duration.ofSeconds(50);

    private static final Duration LIST_AFTER = Duration.ofSeconds(3);
    private static final Duration LOG_STACK_AFTER = Duration.ofMinutes(1);

    /** A JDBC driver doesn't answer an interrupt, so after this time the attempt's connection is closed under it. */
    private static final Duration ABORT_AFTER_INTERRUPT = Duration.ofMillis(500);

    /** An attempt that has been running for some seconds. The event is the first of a batch. */
    public record LongAttempt(String listenerId, @Nullable EventEnvelope event, Duration age, Thread thread) {}

    /** The attempts of one thread. */
    static final class Attempts {

        private static final long TIMED_OUT = -1;

        final CurrentEvent current = CurrentEvent.ofThread();
        private final Thread thread = Thread.currentThread();

        /** Odd during an attempt, and another number for each. */
        private final AtomicLong state = new AtomicLong();

        private @Nullable Listener listener;
        private long number;

        // Only the watchdog's thread touches these.
        private long seenState;
        private @Nullable Sighting sighting;

        /** Returns false, and does nothing, inside another attempt, whose time-out then covers this one too. */
        boolean begin(Listener running) {
            if (listener != null) {
                return false;
            }
            listener = running;
            state.setRelease(++number);
            return true;
        }

        /** Returns the time-out, if there was one. */
        @Nullable
        ListenerTimeoutException end() {
            boolean inTime = state.compareAndSet(number, ++number);
            listener = null;
            if (inTime) {
                return null;
            }
            // The lock waits for the interrupt, which would otherwise hit whatever the thread does next.
            synchronized (this) {
                Thread.interrupted();
                state.set(number);
                try {
                    current.throwIfTimedOut();
                    return null;
                } catch (ListenerTimeoutException e) {
                    current.setTimeout(null);
                    return e;
                }
            }
        }

        private synchronized void interrupt(Sighting seen) {
            if (state.compareAndSet(seenState, TIMED_OUT)) {
                ListenerTimeoutException failure = new ListenerTimeoutException(seen.listenerId, seen.timeout);
                failure.setStackTrace(thread.getStackTrace());
                current.setTimeout(failure);
                thread.interrupt();
            }
        }
    }

    /** An attempt that the watchdog has seen. */
    private static final class Sighting {
        final String listenerId;
        final Duration timeout;
        final Stopwatch age;
        boolean logged;
        boolean aborted;

        Sighting(String listenerId, Duration timeout, Stopwatch age) {
            this.listenerId = listenerId;
            this.timeout = timeout;
            this.age = age;
        }
    }

    private final Workers workers;
    private final Duration defaultTimeout;
    private final Queue<Attempts> threads = new ConcurrentLinkedQueue<>();
    private final ThreadLocal<Attempts> ofThread = ThreadLocal.withInitial(this::register);
    private final Loop loop;

    private volatile Duration lookEvery = SLOWEST_LOOK;
    private volatile List<Problem> problems = List.of();
    private volatile List<LongAttempt> longAttempts = List.of();

    public Watchdog(Workers workers, Duration defaultTimeout) {
        this.workers = workers;
        this.defaultTimeout = defaultTimeout;
        this.loop = workers.loop("eda-watchdog", this::look);
        expect(defaultTimeout);
    }

    public void start() {
        loop.start();
    }

    public void stop() {
        loop.requestStop();
    }

    /** Has it look often enough to be at most a tenth late for this time-out. */
    public synchronized void expect(Duration timeout) {
        lookEvery = Collections.max(List.of(QUICKEST_LOOK, Collections.min(List.of(lookEvery, timeout.dividedBy(10)))));
        loop.wakeUp();
    }

    public Duration timeoutOf(Listener listener) {
        return requireNonNullElse(listener.options().flow().timeout(), defaultTimeout);
    }

    /** The attempts that have been running for long, one for each listener. */
    public List<Problem> problems() {
        return problems;
    }

    public List<LongAttempt> longAttempts() {
        return longAttempts;
    }

    Attempts ofThread() {
        return ofThread.get();
    }

    private Attempts register() {
        Attempts attempts = new Attempts();
        threads.add(attempts);
        return attempts;
    }

    private Duration look() {
        threads.removeIf(attempts -> !attempts.thread.isAlive());
        Map<String, Problem> found = new TreeMap<>();
        List<LongAttempt> running = new ArrayList<>();
        for (Attempts attempts : threads) {
            long state = attempts.state.get();
            Listener listener = attempts.listener;
            if (state != attempts.seenState && state != Attempts.TIMED_OUT) {
                attempts.seenState = state;
                attempts.sighting = state % 2 == 0 || listener == null
                        ? null
                        : new Sighting(listener.id(), timeoutOf(listener), workers.stopwatch());
            }
            Sighting seen = attempts.sighting;
            if (seen != null && seen.age.hasReached(LIST_AFTER)) {
                running.add(new LongAttempt(
                        seen.listenerId,
                        attempts.current.events().stream().findFirst().orElse(null),
                        seen.age.elapsed(),
                        attempts.thread));
            }
            if (seen != null) {
                check(attempts, seen, state == Attempts.TIMED_OUT)
                        .ifPresent(problem -> found.merge(seen.listenerId, problem, (a, b) -> b.failing() ? b : a));
            }
        }
        problems = List.copyOf(found.values());
        longAttempts = running;
        return lookEvery;
    }

    private Optional<Problem> check(Attempts attempts, Sighting seen, boolean interrupted) {
        Duration age = seen.age.elapsed();
        Duration overdue = age.minus(seen.timeout);
        Runnable abort = attempts.current.abort();
        if (!interrupted && !overdue.isNegative()) {
            attempts.interrupt(seen);
        } else if (interrupted && abort != null && !seen.aborted && overdue.compareTo(ABORT_AFTER_INTERRUPT) >= 0) {
            seen.aborted = true;
            workers.executor("eda-abort-").execute(abort);
        }
        if (age.compareTo(REPORT_AFTER) < 0) {
            return Optional.empty();
        }
        String text = "Listener " + seen.listenerId + " has been at one attempt for " + age.toSeconds() + " s, in "
                + Loop.placeOf(attempts.thread) + (interrupted ? ", and has ignored its time-out" : "");
        if (!seen.logged && age.compareTo(LOG_STACK_AFTER) >= 0) {
            seen.logged = true;
            Throwable stack = new Throwable("The stack of " + attempts.thread.getName());
            stack.setStackTrace(attempts.thread.getStackTrace());
            log.warn(text, stack);
        }
        return Optional.of(new Problem(interrupted, text));
    }
}
