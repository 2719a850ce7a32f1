package dev.eda.jdbc.log;

import dev.eda.spi.Assignments;
import dev.eda.spi.Cursor;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.Set;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** Reads the whole log as one partition, and stores nothing. */
final class BroadcastReceiver extends LogReceiver {

    private final MarkTrail trail;
    private final Assignments assignments;
    private final @Nullable Set<String> destinations;
    private final LongConsumer stoppedAt;
    private final Cursor cursor;
    private boolean assigned;

    BroadcastReceiver(
            EventLog log,
            Assignments assignments,
            @Nullable Set<String> destinations,
            MarkTrail trail,
            long position,
            LongConsumer stoppedAt) {
        super(log);
        this.trail = trail;
        this.assignments = assignments;
        this.destinations = destinations;
        this.stoppedAt = stoppedAt;
        this.cursor = new Cursor(position);
        cursors.put(0, cursor);
    }

    @Override
    long probe() {
        return trail.advance();
    }

    /** The mark comes first. Should a failover come before the read, that mark won't hold, and the reader goes back. */
    @Override
    void beforeReading(long upTo) {
        Assert.state(upTo <= trail.last().position() || upTo <= trail.advance(), LOST_EVENTS);
    }

    @Override
    Duration upkeep() {
        if (assigned) {
            return ChronoUnit.FOREVER.getDuration();
        }
        assigned = true;
        assignments.gained(partition(0));
        return Duration.ZERO;
    }

    @Override
    @Nullable
    Collection<Integer> filter(Collection<Integer> cursorNumbers) {
        return null;
    }

    @Override
    @Nullable
    Set<String> destinations() {
        return destinations;
    }

    long scanned() {
        return cursor.scanned();
    }

    @Override
    int cursorOf(int partition) {
        return 0;
    }

    @Override
    boolean isSettled() {
        return true;
    }

    @Override
    void release() {
        stoppedAt.accept(cursor.done());
    }
}
