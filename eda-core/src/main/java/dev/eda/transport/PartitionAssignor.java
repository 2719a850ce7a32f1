package dev.eda.transport;

import java.util.Collection;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Deals partitions out to a group's members in turn, in the order of their names. Instances that see the same members
 * agree without talking to each other. Different releases run side by side during a deploy, so the result must never
 * change.
 */
public final class PartitionAssignor {

    private PartitionAssignor() {}

    /**
     * The numbers of the partitions that are due to an instance, which counts as a member even if it isn't listed yet.
     *
     * @param firstTurn the rank of the member that gets partition 0, modulo the number of members
     */
    public static Set<Integer> shareOf(String instance, Collection<String> members, int partitions, int firstTurn) {
        TreeSet<String> all = new TreeSet<>(members);
        all.add(instance);
        int rank = all.headSet(instance).size();
        return IntStream.range(0, partitions)
                .filter(number -> Math.floorMod((long) firstTurn + number, all.size()) == rank)
                .boxed()
                .collect(Collectors.toSet());
    }
}
