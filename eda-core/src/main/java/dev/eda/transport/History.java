package dev.eda.transport;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The past of a transport's destinations, for readers that keep their own positions. Thread-safe. */
public interface History {

    /** The position before a partition's first event. */
    long START = -1;

    enum RetentionKind {
        FOR_A_WHILE,
        FOREVER,
        COMPACTED;

        public static RetentionKind of(@Nullable Duration retention) {
            if (Destination.COMPACT.equals(retention)) {
                return COMPACTED;
            }
            return Destination.FOREVER.equals(retention) ? FOREVER : FOR_A_WHILE;
        }
    }

    /**
     * What a partition holds now.
     *
     * @param lostUpTo events up to here may have been deleted, other than by compaction or erasure
     * @param compactedUpTo no event beyond this has replaced another yet
     * @param end the position that a reader has once it has read all
     */
    record Span(long lostUpTo, long compactedUpTo, long end) {}

    /**
     * A place that a reader has seen, in a history that can lose its newest events and give their positions to others.
     *
     * @param stamp tells what was there from what may be there later
     */
    record Mark(long position, long stamp) {}

    /** Reads on and on. One thread uses it, and closes it after any exception. */
    interface Tail extends AutoCloseable {

        /** Returns the next events, in order per partition and bounded in number and size. */
        List<Received> poll(Duration wait);

        /** How far the polls have come. */
        Map<Partition, Long> positions();

        /** A mark at or beyond those positions, if the history has marks. The tail fails once that no longer holds. */
        default @Nullable Mark mark() {
            return null;
        }

        @Override
        void close();
    }

    /** What the transport really does, whichever application has set it. */
    RetentionKind retentionKind(String destination);

    /** Creates the destinations if need be. One that is ever created anew gets partitions with other names. */
    Map<Partition, Span> spans(Set<String> destinations);

    /** Reads each partition from after its position, or from its start if it has none. */
    Tail open(Set<String> destinations, Map<Partition, Long> positions);

    /** Moves a group that nobody reads for to the first events that arrived at or after this time. */
    void moveGroup(String group, Instant time);

    /** How far the history is known to be what it was at the mark. That is the mark's position if nothing was lost. */
    default long unchangedUpTo(Mark mark) {
        return mark.position();
    }

    /** Whether a relay that wasn't sure of a send can have left an event there twice. */
    boolean mayRepeat();
}
