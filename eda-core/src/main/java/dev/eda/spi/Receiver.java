package dev.eda.spi;

import java.time.Duration;
import java.util.List;
import java.util.Set;

/**
 * One instance's share of a group's reading. One thread calls it, except where a method says otherwise. After any
 * exception the engine closes it and opens another, which redelivers what wasn't acknowledged.
 */
public interface Receiver extends AutoCloseable {

    /**
     * Returns the next messages, in order per partition and bounded in number and size. It must be called every
     * second or so, because it also keeps the assignment alive.
     *
     * @param wanted the partitions that have room; the others are paused
     * @param wait how long to wait if there is nothing
     */
    List<Received> poll(Set<Partition> wanted, Duration wait);

    /** Marks everything up to this position as done. It is stored soon, and always before a partition is given up. */
    void acknowledge(Partition partition, long position);

    /** Whether all that has been sent to this instance's partitions has been fetched. Any thread may ask. */
    boolean isCaughtUp();

    /** Makes the current or the next {@link #poll} return early. Any thread may call it. */
    void wakeUp();

    /** Stores the acknowledgements and hands the partitions over. */
    @Override
    void close();
}
