package dev.eda.broker;

import dev.eda.EventPublishException;
import dev.eda.relay.Lease;
import dev.eda.spi.Loop;
import dev.eda.spi.OutboxStore;
import dev.eda.spi.Problem;
import dev.eda.spi.Stopwatch;
import dev.eda.spi.Workers;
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

    /** The id is that of the oldest row that has been seen without the lease, or 0. */
    private record Failing(Problem problem, Stopwatch sinceFirstFailure, Stopwatch sinceTry, int tries, long oldestId) {

        boolean isDue() {
            return sinceTry.hasReached(Collections.min(List.of(
                    TRY_AT_LEAST_EVERY,
                    sinceFirstFailure.elapsed().minus(sinceTry.elapsed()).dividedBy(4))));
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
        if (failing.putIfAbsent(
                        destination,
                        new Failing(problem(destination, cause), workers.stopwatch(), workers.stopwatch(), 0, 0))
                == null) {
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
        return failing.values().stream().map(Failing::problem).toList();
    }

    void stop() {
        loop.stop(Duration.ofMillis(500));
        failing.clear();
    }

    private Duration tryAll() {
        failing.entrySet().stream()
                .filter(entry -> entry.getValue().isDue())
                .sorted(Comparator.comparing(entry -> entry.getValue().tries()))
                .map(Map.Entry::getKey)
                .toList()
                .forEach(this::tryOldestRow);
        return TRY_EVERY;
    }

    private void tryOldestRow(String destination) {
        OutboxStore.Batch oldest = outbox.oldestOf(destination, 1);
        try {
            if (!oldest.ids().isEmpty()) {
                if (!lease.isHeld()) {
                    forgetIfSentByAnother(destination, oldest.ids().get(0));
                    return;
                }
                if (sender.probe(oldest.messages().get(0))) {
                    outbox.delete(oldest.ids());
                }
            }
            failing.remove(destination);
            log.info("Events for " + destination + " are sent to " + provider + " again");
        } catch (EventPublishException e) {
            failing.computeIfPresent(
                    destination,
                    (name, before) -> new Failing(
                            problem(name, e),
                            before.sinceFirstFailure(),
                            workers.stopwatch(),
                            before.tries() + 1,
                            before.oldestId()));
        }
    }

    private void forgetIfSentByAnother(String destination, long oldestId) {
        failing.computeIfPresent(
                destination,
                (name, before) -> before.oldestId() == 0 || before.oldestId() == oldestId
                        ? new Failing(
                                before.problem(),
                                before.sinceFirstFailure(),
                                before.sinceTry(),
                                before.tries(),
                                oldestId)
                        : null);
    }

    private Problem problem(String destination, Throwable cause) {
        return Problem.failure("Events for " + destination + " wait in the outbox for " + provider, cause);
    }
}
