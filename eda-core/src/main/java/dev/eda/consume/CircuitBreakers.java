package dev.eda.consume;

import dev.eda.spi.EngineClock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/**
 * Pauses a listener that fails one event after another, so that an outage doesn't use up every event's retries.
 * Only first attempts count: a few bad events that keep coming back say nothing about the listener. Thread-safe.
 */
public final class CircuitBreakers {

    private static final Log log = LogFactory.getLog(CircuitBreakers.class);

    /**
     * When to pause, and how often to try.
     *
     * @param failures how many events in a row must fail; 0 never pauses
     */
    public record Settings(int failures, Duration probeInterval) {}

    private final Settings settings;
    private final EngineClock clock;
    private final Consumer<Instant> expectDue;
    private final Map<String, Integer> failuresInARow = new ConcurrentHashMap<>();

    /** The paused listeners, each with the time of its next probe. */
    private final Map<String, Instant> paused = new ConcurrentHashMap<>();

    /** The listeners that an operator has paused, which are never probed. */
    private volatile Set<String> held = Set.of();

    CircuitBreakers(Settings settings, EngineClock clock, Consumer<Instant> expectDue) {
        this.settings = settings;
        this.clock = clock;
        this.expectDue = expectDue;
    }

    boolean isPaused(String listenerId) {
        return paused.containsKey(listenerId) || held.contains(listenerId);
    }

    void hold(Set<String> listenerIds) {
        if (!listenerIds.equals(held)) {
            held = listenerIds;
            expectDue.accept(Instant.EPOCH);
        }
    }

    Map<String, Instant> nextProbes() {
        Map<String, Instant> probes = new HashMap<>(paused);
        probes.keySet().removeAll(held);
        return probes;
    }

    List<String> dueForProbe(Instant now) {
        return nextProbes().entrySet().stream()
                .filter(probe -> !probe.getValue().isAfter(now))
                .map(Map.Entry::getKey)
                .toList();
    }

    void succeeded(String listenerId) {
        if (!failuresInARow.isEmpty()
                && failuresInARow.remove(listenerId) != null
                && paused.remove(listenerId) != null) {
            log.info("Listener " + listenerId + " works again, and is resumed");
            expectDue.accept(Instant.EPOCH);
        }
    }

    void failedFirstAttempt(String listenerId) {
        failuresInARow.compute(listenerId, (id, before) -> {
            int failures = before == null ? 1 : before + 1;
            if (failures == settings.failures()) {
                paused.put(id, nextProbe());
                log.warn("Listener " + id + " failed " + failures + " events in a row, and is paused. Its events wait,"
                        + " and one is tried every " + settings.probeInterval().toMillis() + " ms until it succeeds.");
            }
            return failures;
        });
    }

    void probing(String listenerId) {
        Instant next = nextProbe();
        paused.replace(listenerId, next);
    }

    private Instant nextProbe() {
        Instant next = clock.now().plus(settings.probeInterval());
        expectDue.accept(next);
        return next;
    }
}
