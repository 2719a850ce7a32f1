package dev.eda.deliver;

import dev.eda.EventEnvelope;
import dev.eda.ListenerInterceptor;
import dev.eda.spi.CurrentEvent;
import dev.eda.spi.Listener;
import dev.eda.spi.TransactionCache;
import dev.eda.workers.Stopwatch;
import dev.eda.workers.Workers;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.support.SpringFactoriesLoader;

/**
 * Runs several events of a listener in the transaction that is open, and decides which and how many may do so. The
 * number grows while that works, and shrinks when it doesn't, since each failure has all its events run twice.
 * Thread-safe.
 */
final class SharedCommits {

    private static final Log log = LogFactory.getLog(SharedCommits.class);

    /** The first event's locks are held for about this long at most, and so are the keys of all the others. */
    private static final long LONGEST_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    /** Less work than this isn't worth a second transaction beside the first. */
    private static final long SHORTEST_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    /** After a failure, nothing is shared for this many times as long as it took, so that little time goes to failures. */
    private static final int PAUSE_FACTOR = 20;

    private static final Duration LONGEST_PAUSE = Duration.ofMinutes(1);

    private static final List<TransactionCache> CACHES =
            SpringFactoriesLoader.loadFactories(TransactionCache.class, TransactionCache.class.getClassLoader());

    /** One listener's recent experience. Threads may overwrite each other's values, which only delays the learning. */
    private static final class Pace {
        volatile long nanosPerEvent = LONGEST_NANOS;
        volatile int allowed = 2;
        volatile @Nullable Pause pause;
    }

    private record Pause(Stopwatch since, Duration length) {}

    private final Supplier<List<ListenerInterceptor>> interceptors;
    private final Workers workers;

    private final Map<String, Pace> paces = new ConcurrentHashMap<>();
    private final Set<Class<?>> reported = ConcurrentHashMap.newKeySet();

    SharedCommits(Supplier<List<ListenerInterceptor>> interceptors, Workers workers) {
        this.interceptors = interceptors;
        this.workers = workers;
    }

    int maxEvents(Listener listener) {
        Pace pace = paceOf(listener);
        Pause pause = pace.pause;
        if (pause != null && !pause.since().hasReached(pause.length())) {
            return 1;
        }
        return Math.min(pace.allowed, eventsIn(LONGEST_NANOS, pace));
    }

    int minEvents(Listener listener) {
        return eventsIn(SHORTEST_NANOS, paceOf(listener));
    }

    private static int eventsIn(long nanos, Pace pace) {
        return (int) Math.max(1, nanos / pace.nanosPerEvent);
    }

    /** Says that as many as were allowed have got through. */
    void succeeded(Listener listener, int events) {
        Pace pace = paceOf(listener);
        pace.allowed = Math.max(pace.allowed, 2 * events);
    }

    /** Events that lock the same rows in different orders deadlock again and again, and each time wait for the database to notice. */
    void failed(Listener listener, int events, Duration took) {
        limit(listener, events / 2);
        paceOf(listener).pause = new Pause(
                workers.stopwatch(), Collections.min(List.of(LONGEST_PAUSE, took.multipliedBy(PAUSE_FACTOR))));
    }

    /** Says that no more than this many are likely to get through together. */
    void limit(Listener listener, int events) {
        paceOf(listener).allowed = Math.max(2, events);
    }

    boolean canShare(EventEnvelope first, EventEnvelope other) {
        for (ListenerInterceptor interceptor : interceptors.get()) {
            if (!interceptor.canShareCommit(first, other)) {
                if (reported.add(interceptor.getClass())) {
                    log.info(
                            "The interceptor " + interceptor.getClass().getName()
                                    + " has kept two events from sharing a commit. It does that for all events unless it overrides canShareCommit.");
                }
                return false;
            }
        }
        return true;
    }

    /** Calls the listener for each event, as if that were the only one. */
    void handle(Listener listener, List<DecodedEvent> events, Attempt attempt) throws Exception {
        CurrentEvent current = CurrentEvent.ofThread();
        List<EventEnvelope> all = current.events();
        Stopwatch time = workers.stopwatch();
        try {
            for (int i = 0; i < events.size(); i++) {
                List<EventEnvelope> one = List.of(events.get(i).envelope());
                current.set(one, attempt.replay());
                listener.handler().handle(one, attempt.contextOf(listener, events.get(i)));
                current.throwIfTimedOut();
                // The last event is flushed here too, so that it is the cause of what its entities' callbacks publish.
                if (all.size() > 1) {
                    CACHES.forEach(TransactionCache::flushAndClear);
                }
            }
        } finally {
            current.set(all, attempt.replay());
        }
        paceOf(listener).nanosPerEvent = Math.max(1, time.elapsed().toNanos() / events.size());
    }

    private Pace paceOf(Listener listener) {
        return paces.computeIfAbsent(listener.id(), unused -> new Pace());
    }
}
