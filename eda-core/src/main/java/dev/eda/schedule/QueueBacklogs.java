package dev.eda.schedule;

import dev.eda.schedule.RunQueue.Lane;
import dev.eda.schedule.RunQueue.Line;
import dev.eda.store.ListenerBacklog;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Says what waits in a queue for each listener, and why. Windows and the in-memory capacity bound what it reads. */
final class QueueBacklogs {

    private static final class Tally {
        long count;
        Instant oldestAt = Instant.MAX;

        @Nullable
        Task oldest;

        @Nullable
        Lane lane;
    }

    private QueueBacklogs() {}

    /** The text says what a share is. A listener whose tasks only stand for parked events has a count of 0. */
    static Map<String, ListenerBacklog> of(RunQueue queue, String share) {
        Map<String, Tally> tallies = new HashMap<>();
        for (Lane lane : queue.lanes()) {
            for (Task task : lane.tasks) {
                Instant since = task.waitingSince();
                if (since != null) {
                    Tally tally = tallies.computeIfAbsent(task.slots.listenerId(), unused -> new Tally());
                    tally.count++;
                    if (since.isBefore(tally.oldestAt)) {
                        tally.oldestAt = since;
                        tally.oldest = task;
                        tally.lane = lane;
                    }
                }
            }
        }
        Map<String, ListenerBacklog> backlogs = new HashMap<>();
        for (Line line : queue.lines()) {
            if (line.tasks > 0) {
                Tally tally = tallies.getOrDefault(line.listenerId, new Tally());
                String trouble =
                        tally.oldest == null || tally.lane == null ? null : troubleOf(tally.oldest, tally.lane);
                backlogs.put(
                        line.listenerId,
                        new ListenerBacklog(
                                tally.count,
                                tally.oldestAt,
                                System.identityHashCode(tally.oldest),
                                trouble != null ? trouble : causeOf(line, queue, share),
                                trouble != null));
            }
        }
        return backlogs;
    }

    private static @Nullable String troubleOf(Task task, Lane lane) {
        Task head = lane.tasks.element();
        if (lane.running > 0) {
            return "a running attempt of " + head.slots.listenerId();
        }
        if (!head.slots.listenerId().equals(task.slots.listenerId())) {
            return "an earlier event of its key at " + head.slots.listenerId();
        }
        return head.mayStart() ? head.trouble() : "a listener of a lower order";
    }

    private static @Nullable String causeOf(Line line, RunQueue queue, String share) {
        if (line.throttledUntil != null) {
            return "its turn in the listener's rate";
        }
        if (line.runnable.isEmpty()) {
            return null;
        }
        if (queue.lacksShare(line)) {
            return share + "; those that listeners may use are held by "
                    + queue.lines().stream()
                            .filter(other -> other.shares > 0)
                            .map(other -> other.listenerId)
                            .collect(Collectors.joining(", "));
        }
        return line.gatherUntil != null && line.running == 0 ? null : ListenerBacklog.ITS_TURN;
    }
}
