package dev.eda.schedule;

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
        for (ListenerQueue listener : queue.listeners()) {
            if (listener.tasks > 0) {
                Tally tally = tallies.getOrDefault(listener.listenerId, new Tally());
                String trouble =
                        tally.oldest == null || tally.lane == null ? null : troubleOf(tally.oldest, tally.lane);
                backlogs.put(
                        listener.listenerId,
                        new ListenerBacklog(
                                tally.count,
                                tally.oldestAt,
                                System.identityHashCode(tally.oldest),
                                trouble != null ? trouble : causeOf(listener, tally.oldest, queue, share),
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

    private static @Nullable String causeOf(
            ListenerQueue listener, @Nullable Task oldest, RunQueue queue, String share) {
        if (listener.throttledUntil != null) {
            return "its turn in the listener's rate";
        }
        TenantQueue waiting = oldest != null
                ? RunQueue.queueOf(oldest)
                : listener.queues()
                        .filter(each -> !each.runnable.isEmpty())
                        .findFirst()
                        .orElse(null);
        if (waiting == null || waiting.runnable.isEmpty()) {
            return null;
        }
        if (waiting.throttledUntil != null) {
            return "its turn in its tenant's rate";
        }
        if (queue.lacksShare(waiting)) {
            return share + "; those that listeners may use are held by "
                    + queue.listeners().stream()
                            .filter(other -> other.shares > 0)
                            .map(other -> other.listenerId)
                            .collect(Collectors.joining(", "));
        }
        return waiting.gatherUntil != null && listener.running == 0 ? null : ListenerBacklog.ITS_TURN;
    }
}
