package dev.eda.actuator.observe;

import static java.util.Objects.requireNonNullElse;

import dev.eda.workers.Stopwatch;
import dev.eda.workers.Workers;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Follows the backlog of each listener and projector, in every application that reports. One thread uses it. */
public final class Trends {

    private static final Duration WINDOW = Duration.ofSeconds(15);

    /** Fewer events than this are no backlog to speak of. */
    private static final int FEW = 10;

    public record Actor(String application, String name) {}

    /**
     * One backlog.
     *
     * @param growth in events a second
     * @param lasted for how long there have been more than a few, up to the length of the window
     */
    public record Trend(long backlog, double growth, Duration lasted) {

        public static final Trend NONE = new Trend(0, 0, Duration.ZERO);
    }

    private record Point(Stopwatch age, Map<Actor, Long> backlogs) {

        long of(Actor actor) {
            return backlogs.getOrDefault(actor, 0L);
        }
    }

    private final Workers workers;

    /** The newest first. */
    private final Deque<Point> points = new ArrayDeque<>();

    Trends(Workers workers) {
        this.workers = workers;
    }

    Map<Actor, Trend> next(List<Report> reports, List<Sample.Group> groups) {
        while (points.size() > 1 && points.getLast().age().hasReached(WINDOW)) {
            points.removeLast();
        }
        Point now = new Point(workers.stopwatch(), backlogs(reports, groups));
        points.addFirst(now);
        Point oldest = points.getLast();
        double seconds = Math.max(1, oldest.age().elapsed().toMillis() / 1000.0);
        return now.backlogs().keySet().stream()
                .collect(Collectors.toMap(
                        actor -> actor,
                        actor -> new Trend(
                                now.of(actor),
                                (now.of(actor) - oldest.of(actor)) / seconds,
                                points.stream()
                                        .takeWhile(point -> point.of(actor) >= FEW)
                                        .map(point -> point.age().elapsed())
                                        .reduce(Duration.ZERO, (newer, older) -> older))));
    }

    private static Map<Actor, Long> backlogs(List<Report> reports, List<Sample.Group> groups) {
        Map<Actor, Long> backlogs = new HashMap<>();
        Map<Actor, Long> stored = new HashMap<>();
        Map<String, Set<Actor>> members = new HashMap<>();
        for (Report report : reports) {
            for (Report.ListenerInfo listener : report.listeners()) {
                Actor actor = new Actor(report.application(), listener.id());
                // What waits for a debounce or for its batch is as it should be.
                backlogs.merge(actor, listener.waitsFor() == null ? 0 : listener.lag(), Long::sum);
                members.computeIfAbsent(requireNonNullElse(listener.group(), ""), unused -> new HashSet<>())
                        .add(actor);
            }
            report.parked().forEach((id, count) -> stored.merge(new Actor(report.application(), id), count, Math::max));
            report.readers()
                    .forEach(reader ->
                            stored.merge(new Actor(report.application(), reader.name()), reader.backlog(), Math::max));
        }
        // A group fetches only so far ahead, so what it has yet to read waits for the listener that has most in memory.
        for (Sample.Group group : groups) {
            members.getOrDefault(group.name(), Set.of()).stream()
                    .max(Comparator.comparing(actor -> backlogs.getOrDefault(actor, 0L)))
                    .ifPresent(actor -> backlogs.computeIfPresent(
                            actor, (same, count) -> count < FEW ? count : Math.max(count, group.lag())));
        }
        stored.forEach((actor, count) -> backlogs.merge(actor, count, Long::sum));
        return backlogs;
    }
}
