package dev.eda.jdbc.log;

import dev.eda.jdbc.MessageRows;
import dev.eda.transport.Assignments;
import dev.eda.transport.Cursor;
import dev.eda.transport.Partition;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Set;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** Reads the whole log as one partition, and stores nothing. */
final class BroadcastReceiver extends LogReceiver {

    private final MarkTrail trail;

    private final @Nullable Set<String> destinations;
    private final LongConsumer stoppedAt;
    private final Cursor cursor;

    BroadcastReceiver(
            EventLog log,
            Assignments assignments,
            @Nullable Set<String> destinations,
            MarkTrail trail,
            long position,
            LongConsumer stoppedAt) {
        super(log, assignments);
        this.trail = trail;

        this.destinations = destinations;
        this.stoppedAt = stoppedAt;
        this.cursor = new Cursor(position);
    }

    @Override
    long probe() {
        return trail.advance();
    }

    @Override
    Duration upkeep() {
        if (isSettled()) {
            return ChronoUnit.FOREVER.getDuration();
        }
        shares.gained(partition(0), cursor);
        return Duration.ZERO;
    }

    /** The mark is taken first. If a failover comes before the read, that mark won't hold, and the reader goes back. */
    @Override
    MessageRows.Page<EventLog.Place> read(long after, long upTo, List<Partition> partitions) {
        Assert.state(upTo <= trail.last().position() || upTo <= trail.advance(), LOST_EVENTS);
        return log.read(after, upTo, null, destinations, List.of(), BATCH);
    }

    long scanned() {
        return cursor.scanned();
    }

    @Override
    Partition partitionFor(int number) {
        return partition(0);
    }

    @Override
    boolean isSettled() {
        return !shares.held().isEmpty();
    }

    @Override
    void release(boolean afterFailure) {
        stoppedAt.accept(cursor.done());
    }
}
