package dev.eda.actuator.observe;

import static java.util.Objects.requireNonNull;

import dev.eda.DeadLetterEntry;
import dev.eda.DeadLetterFilter;
import dev.eda.engine.Engine;
import dev.eda.store.Cause;
import dev.eda.store.Inspection;
import dev.eda.workers.Stopwatch;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Sums up each listener's dead letters and retries. One thread uses it. */
public final class Failures {

    /** Counting by cause reads every dead letter, so it is followed by a rest of this many times its duration. */
    private static final int REST = 20;

    /** A replay on a broker or in memory takes a dead letter away, and a new one comes if it fails again. */
    private static final Duration REPLAY_TAKES = Duration.ofMinutes(5);

    /**
     * What one listener fails with.
     *
     * @param exception the most frequent of the dead letters, or the latest of the retries
     * @param message of one such exception; it may quote an event
     */
    public record Summary(
            String listener,
            long count,
            Instant since,
            String exception,
            @Nullable String message,
            int otherExceptions) {}

    private record Spell(Instant since, Stopwatch sinceSeen) {}

    private final Engine engine;
    private final Stopwatch rested;
    private final Map<String, Spell> spells = new HashMap<>();
    private Duration rest = Duration.ZERO;
    private List<Summary> dead = List.of();
    private List<Summary> retrying = List.of();

    Failures(Engine engine) {
        this.engine = engine;
        this.rested = engine.workers().stopwatch();
    }

    /** After a change by an operator, they are read however long that takes. */
    List<Summary> dead(long total, boolean changed) {
        if (total == 0) {
            dead = List.of();
        } else if (changed || rested.hasReached(rest)) {
            rested.restart();
            spells.values().removeIf(spell -> spell.sinceSeen().hasReached(REPLAY_TAKES));
            dead = engine.deadLetters().causes(DeadLetterFilter.all()).stream()
                    .collect(Collectors.groupingBy(Cause::listenerId, TreeMap::new, Collectors.toList()))
                    .values()
                    .stream()
                    .map(this::summary)
                    .toList();
            rest = rested.elapsed().multipliedBy(REST);
        }
        return dead;
    }

    private Summary summary(List<Cause> causes) {
        Cause main = causes.get(0);
        String message = engine
                .deadLetters()
                .find(DeadLetterFilter.all().listener(main.listenerId()).exception(main.exceptionClass()), 1)
                .stream()
                .findFirst()
                .map(DeadLetterEntry::exceptionMessage)
                .orElse(null);
        Instant since = causes.stream()
                .map(Cause::firstAt)
                .min(Comparator.naturalOrder())
                .orElseThrow();
        if (engine.storage() == null) {
            Spell known = spells.get(main.listenerId());
            since = known != null && known.since().isBefore(since) ? known.since() : since;
            spells.put(main.listenerId(), new Spell(since, engine.workers().stopwatch()));
        }
        return new Summary(
                main.listenerId(),
                causes.stream().mapToLong(Cause::count).sum(),
                since,
                main.exceptionClass(),
                message,
                causes.size() - 1);
    }

    List<Summary> retrying(Inspection stored, Set<String> listenerIds) {
        retrying = engine.consumers().groups().stream()
                .flatMap(group -> listenerIds.stream().flatMap(id -> stored.parked().retries(group, id).stream()))
                .map(retries -> new Summary(
                        retries.last().listenerId(),
                        retries.count(),
                        began(retries.last().listenerId(), retries.since()),
                        requireNonNull(retries.last().exceptionClass()),
                        retries.last().exceptionMessage(),
                        0))
                .toList();
        return retrying;
    }

    /** A row has only the time of its last failure, which each retry moves on. */
    private Instant began(String listenerId, Instant stored) {
        return retrying.stream()
                .filter(before -> before.listener().equals(listenerId))
                .map(Summary::since)
                .filter(stored::isAfter)
                .findFirst()
                .orElse(stored);
    }
}
