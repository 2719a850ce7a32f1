package dev.eda.broker;

import dev.eda.EventPublishException;
import dev.eda.spi.Loop;
import dev.eda.spi.OutboxStore;
import dev.eda.spi.Problem;
import dev.eda.spi.Stopwatch;
import dev.eda.spi.Workers;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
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

    private record Failing(Problem problem, Stopwatch sinceFirstFailure, Stopwatch sinceTry) {

        boolean isDue() {
            return sinceTry.hasReached(Collections.min(List.of(
                    TRY_AT_LEAST_EVERY,
                    sinceFirstFailure.elapsed().minus(sinceTry.elapsed()).dividedBy(4))));
        }
    }

    private final OutboxStore outbox;
    private final OutboxSender sender;
    private final Workers workers;
    private final String provider;
    private final Map<String, Failing> failing = new ConcurrentHashMap<>();
    private final AtomicBoolean recovered = new AtomicBoolean();
    private final Loop loop;

    FailingDestinations(OutboxStore outbox, OutboxSender sender, String provider, Workers workers) {
        this.workers = workers;
        this.outbox = outbox;
        this.sender = sender;
        this.provider = provider;
        this.loop = workers.loop("eda-relay-retry-" + provider, this::tryAll);
    }

    void add(String destination, Throwable cause) {
        if (failing.putIfAbsent(
                        destination, new Failing(problem(destination, cause), workers.stopwatch(), workers.stopwatch()))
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

    /** Whether a destination has come back since this was last cleared. */
    AtomicBoolean recovered() {
        return recovered;
    }

    List<Problem> problems() {
        return failing.values().stream().map(Failing::problem).toList();
    }

    void stop() {
        loop.stop(Duration.ofMillis(500));
        failing.clear();
    }

    private Duration tryAll() {
        for (String destination : failing.entrySet().stream()
                .filter(entry -> entry.getValue().isDue())
                .map(Map.Entry::getKey)
                .toList()) {
            OutboxStore.Batch oldest = outbox.oldestOf(destination);
            try {
                if (!oldest.ids().isEmpty() && sender.probe(oldest.messages().get(0))) {
                    outbox.delete(oldest.ids());
                }
                failing.remove(destination);
                recovered.set(true);
                log.info("Events for " + destination + " are sent to " + provider + " again");
            } catch (EventPublishException e) {
                failing.computeIfPresent(
                        destination,
                        (name, before) ->
                                new Failing(problem(name, e), before.sinceFirstFailure(), workers.stopwatch()));
            }
        }
        return TRY_EVERY;
    }

    private Problem problem(String destination, Throwable cause) {
        return Problem.failure("Events for " + destination + " wait in the outbox for " + provider, cause);
    }
}
