package dev.eda.spi;

import static java.util.Objects.requireNonNull;

import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Divides partitions among a group's instances, for brokers that don't. Instances that see the same members agree on
 * the shares, and while they don't, the broker's own lock on each partition keeps them apart. One thread uses it.
 *
 * @param <T> what the adapter keeps for a partition that it holds
 */
public final class Shares<T> {

    /** The broker's lock on a partition. */
    public interface Locks<T> {

        /** Returns null if another instance has it. */
        @Nullable
        T acquire(Topic topic, int number);

        /** Stores the acknowledgements, and lets go. */
        void release(T held);
    }

    private final String instance;
    private final Assignments assignments;
    private final Locks<T> locks;
    private final Map<Partition, T> held = new ConcurrentHashMap<>();
    private final Set<Partition> leaving = ConcurrentHashMap.newKeySet();
    private final Set<Partition> awaited = ConcurrentHashMap.newKeySet();

    public Shares(String instance, Assignments assignments, Locks<T> locks) {
        this.instance = instance;
        this.assignments = assignments;
        this.locks = locks;
    }

    /** Takes what is free of this instance's share of the topic, and starts to give up the rest. */
    public void balance(Topic topic, Collection<String> members) {
        // Each topic starts at another member, or the first would get all that have one partition.
        Set<Integer> share = PartitionAssignor.shareOf(
                instance, members, topic.partitions(), topic.destination().hashCode());
        for (int number = 0; number < topic.partitions(); number++) {
            Partition partition = topic.partition(number);
            boolean mine = share.contains(number);
            if (held.containsKey(partition)) {
                if (!mine) {
                    leaving.add(partition);
                }
            } else if (mine) {
                acquire(topic, partition);
            } else {
                awaited.remove(partition);
            }
        }
    }

    private void acquire(Topic topic, Partition partition) {
        awaited.add(partition);
        T lock = locks.acquire(topic, partition.number());
        if (lock != null) {
            held.put(partition, lock);
            awaited.remove(partition);
            assignments.gained(partition);
        }
    }

    /** Lets go of the leaving partitions that the engine is done with, and returns whether there were any. */
    public boolean handOver() {
        boolean any = false;
        for (Partition partition : List.copyOf(leaving)) {
            if (assignments.revoking(partition)) {
                awaited.add(partition);
                locks.release(requireNonNull(held.remove(partition)));
                leaving.remove(partition);
                any = true;
            }
        }
        return any;
    }

    /** Says that the broker has taken a lock away. */
    public void lost(Partition partition) {
        awaited.add(partition);
        held.remove(partition);
        leaving.remove(partition);
        assignments.lost(partition);
    }

    /** Any thread may read it. */
    public Map<Partition, T> held() {
        return Collections.unmodifiableMap(held);
    }

    /** Whether this instance has exactly its share. Any thread may ask. */
    public boolean isSettled() {
        return leaving.isEmpty() && awaited.isEmpty();
    }
}
