package dev.eda.broker;

import dev.eda.EventPublishException;
import dev.eda.relay.Lease;
import dev.eda.store.OutboxStore;
import dev.eda.workers.Loop;
import dev.eda.workers.Problem;
import dev.eda.workers.Stopwatch;
import dev.eda.workers.Workers;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/**
 * The destinations that the relay passes over, because a send to them has failed. A thread of their own tries each
 * with its oldest row, so that waiting for one that is down holds up no other.
 */
final class FailingDestinations {
    private static final Log log = LogFactory.getLog(FailingDestinations.class);
    private static final Duration TRY_EVERY = Duration.ofMillis(500);

    /** A try can repeat an event for those of its readers that do work, so a long failure is tried less and less often. */
    private static final Duration TRY_AT_LEAST_EVERY = Duration.ofSeconds(30);

    /** Only the loop's thread changes it. */
    private final class Failing {
        final String destination;
        final Stopwatch age = workers.stopwatch();
        volatile Throwable cause;
        Duration nextTryAtAge = Duration.ZERO;
        int tries;

        /** The oldest row when this instance first looked without the lease, or 0. */
        long oldestId;

        Failing(String destination, Throwable cause) {
            this.destination = destination;
            this.cause = cause;
        }
    }

    private final OutboxStore outbox;
    private final OutboxSender sender;
    private final Lease lease;
    private final Workers workers;
    private final String provider;
    private final Map<String, Failing> failing = new ConcurrentHashMap<>();
    private final Loop loop;

    FailingDestinations(OutboxStore outbox, OutboxSender sender, Lease lease, String provider, Workers workers) {
        this.lease = lease;
        this.workers = workers;
        this.outbox = outbox;
        this.sender = sender;
        this.provider = provider;
        this.loop = workers.loop("eda-relay-retry-" + provider, this::tryAll);
    }

    void add(String destination, Throwable cause) {
        if (failing.putIfAbsent(destination, new Failing(destination, cause)) == null) {
            log.warn(
                    "Events for " + destination + " wait in the outbox, since " + provider + " didn't take them",
                    cause);
        }
        loop.start();
    }

    Set<String> names() {
        return Set.copyOf(failing.keySet());
    }

    List<Problem> problems() {
        return failing.values().stream()
                .map(each -> Problem.failure(
                        "Events for " + each.destination + " wait in the outbox for " + provider, each.cause))
                .toList();
    }

    void stop() {
        loop.stop(Duration.ofMillis(500));
        failing.clear();
    }

    /** Those that have only just failed go first, since the others may each wait for a time-out. */
    private Duration tryAll() {
        failing.values().stream()
                .filter(each -> each.age.hasReached(each.nextTryAtAge))
                .sorted(Comparator.comparingInt(each -> each.tries))
                .toList()
                .forEach(this::tryOldestRow);
        return TRY_EVERY;
    }

    private void tryOldestRow(Failing each) {
        OutboxStore.Batch oldest = outbox.oldestOf(each.destination, 1);
        if (oldest.ids().isEmpty() || (lease.isHeld() ? send(each, oldest) : isSentByAnother(each, oldest))) {
            failing.remove(each.destination);
            log.info("Events for " + each.destination + " are sent to " + provider + " again");
        }
    }

    /** Returns whether the destination works again. */
    private boolean send(Failing each, OutboxStore.Batch oldest) {
        try {
            if (sender.probe(oldest.messages().get(0))) {
                outbox.delete(oldest.ids());
            }
            return true;
        } catch (EventPublishException e) {
            Duration age = each.age.elapsed();
            each.nextTryAtAge = age.plus(Collections.min(List.of(TRY_AT_LEAST_EVERY, age.dividedBy(4))));
            each.cause = e;
            each.tries++;
            return false;
        }
    }

    /** Without the lease this instance may not send, but it can see that the holder gets on. */
    private static boolean isSentByAnother(Failing each, OutboxStore.Batch oldest) {
        long before = each.oldestId;
        each.oldestId = oldest.ids().get(0);
        return before != 0 && before != each.oldestId;
    }
}
