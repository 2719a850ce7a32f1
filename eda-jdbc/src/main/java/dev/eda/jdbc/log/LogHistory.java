package dev.eda.jdbc.log;

import static java.util.Objects.requireNonNull;

import dev.eda.store.Storage;
import dev.eda.transport.Assignments;
import dev.eda.transport.Destination;
import dev.eda.transport.History;
import dev.eda.transport.Partition;
import dev.eda.transport.Received;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;

/** The log's past. Each destination counts as one partition, and a tail reads all of its own in the log's order. */
record LogHistory(EventLog log, Destinations destinations, RetentionMarks retention, LogMarks marks, LogGroups groups)
        implements History {

    @Override
    public RetentionKind retentionKind(String destination) {
        if (destinations.compacted().contains(destination)) {
            return RetentionKind.COMPACTED;
        }
        return destinations.keptFor(Destination.FOREVER).contains(destination)
                ? RetentionKind.FOREVER
                : RetentionKind.FOR_A_WHILE;
    }

    @Override
    public Map<Partition, Span> spans(Set<String> names) {
        long head = log.head();
        // The caller is about to wait for a tail to reach this position, so the tails are told of it now.
        log.announce(head);
        Map<Partition, Span> spans = new HashMap<>();
        for (String name : names) {
            RetentionMarks.Marks deleted = retention.of(name);
            spans.put(partition(name, deleted), new Span(deleted.prunedTo(), deleted.compactedTo(), head));
        }
        return spans;
    }

    private static Partition partition(String destination, RetentionMarks.Marks deleted) {
        return new Partition(Storage.PROVIDER + ":" + destination + "@" + deleted.incarnation(), 0);
    }

    @Override
    public Tail open(Set<String> names, Map<Partition, Long> positions) {
        Map<String, Partition> partitions =
                names.stream().collect(Collectors.toMap(name -> name, name -> partition(name, retention.of(name))));
        ToLongFunction<Partition> start = partition -> Math.max(0, positions.getOrDefault(partition, START));
        MarkTrail trail = new MarkTrail(marks);
        BroadcastReceiver receiver = log.opened(new BroadcastReceiver(
                log,
                Assignments.IGNORED,
                names,
                trail,
                partitions.values().stream().mapToLong(start).min().orElseThrow(),
                position -> {}));
        return new Tail() {
            @Override
            public List<Received> poll(Duration wait) {
                List<Received> batch = new ArrayList<>();
                for (Received event : receiver.poll(Set.of(LogReceiver.partition(0)), wait)) {
                    Partition partition =
                            requireNonNull(partitions.get(event.message().destination()));
                    if (event.position() > start.applyAsLong(partition)) {
                        batch.add(new Received(partition, event.position(), event.message(), event.arrivedAt()));
                    }
                }
                return batch;
            }

            @Override
            public Map<Partition, Long> positions() {
                return partitions.values().stream()
                        .collect(Collectors.toMap(
                                partition -> partition,
                                partition -> Math.max(start.applyAsLong(partition), receiver.scanned())));
            }

            @Override
            public Mark mark() {
                return trail.last();
            }

            @Override
            public void close() {
                receiver.close();
            }
        };
    }

    @Override
    public void moveGroup(String group, Instant time) {
        groups.moveTo(group, time);
    }

    @Override
    public long unchangedUpTo(Mark mark) {
        if (marks.holds(mark)) {
            return mark.position();
        }
        // If the new events don't look newer, a clock is wrong, and their times say nothing.
        long older = marks.lastAsOldAs(mark);
        return older < mark.position() ? older : START;
    }

    @Override
    public boolean mayRepeat() {
        return false;
    }
}
