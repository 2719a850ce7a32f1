package dev.eda.jdbc.outbox;

import dev.eda.EventPublishException;
import dev.eda.jdbc.MessageRows;
import dev.eda.spi.Loop;
import dev.eda.spi.Problem;
import dev.eda.spi.Uplink;
import java.time.Duration;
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

    private record Failing(Problem problem, long since, long lastTry) {

        boolean isDue() {
            return System.nanoTime() - lastTry >= Math.min(TRY_AT_LEAST_EVERY.toNanos(), (lastTry - since) / 4);
        }
    }

    private final Outbox outbox;
    private final Uplink uplink;
    private final String provider;
    private final Map<String, Failing> failing = new ConcurrentHashMap<>();
    private final AtomicBoolean recovered = new AtomicBoolean();
    private final Loop loop;

    FailingDestinations(Outbox outbox, Uplink uplink, String provider) {
        this.outbox = outbox;
        this.uplink = uplink;
        this.provider = provider;
        this.loop = Loop.daemon("eda-relay-retry-" + provider, this::tryAll);
    }

    void add(String destination, Throwable cause) {
        if (failing.putIfAbsent(
                        destination, new Failing(problem(destination, cause), System.nanoTime(), System.nanoTime()))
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
            MessageRows.Page<Integer> oldest = outbox.oldestOf(destination);
            try {
                if (!oldest.rows().isEmpty() && uplink.probe(oldest.messages().get(0))) {
                    outbox.delete(oldest.ids());
                }
                failing.remove(destination);
                recovered.set(true);
                log.info("Events for " + destination + " are sent to " + provider + " again");
            } catch (EventPublishException e) {
                failing.computeIfPresent(
                        destination,
                        (name, before) -> new Failing(problem(name, e), before.since(), System.nanoTime()));
            }
        }
        return TRY_EVERY;
    }

    private Problem problem(String destination, Throwable cause) {
        return Problem.failure("Events for " + destination + " wait in the outbox for " + provider, cause);
    }
}
