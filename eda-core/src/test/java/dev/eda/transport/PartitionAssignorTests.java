package dev.eda.transport;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PartitionAssignorTests {

    private record Group(int seed, List<String> members, int partitions, int firstTurn) {

        static Group of(int seed) {
            Random random = new Random(seed);
            List<String> members = random.longs(1 + random.nextInt(12))
                    .mapToObj(Long::toHexString)
                    .sorted()
                    .toList();
            return new Group(seed, members, 1 + random.nextInt(64), random.nextInt());
        }

        /** The instance sees the members in an order of its own, and may not be listed yet. */
        Set<Integer> shareOf(String instance) {
            Random random = new Random(seed + (long) instance.hashCode());
            List<String> seen = new ArrayList<>(members);
            Collections.shuffle(seen, random);
            if (random.nextBoolean()) {
                seen.remove(instance);
            }
            return PartitionAssignor.shareOf(instance, seen, partitions, firstTurn);
        }
    }

    private static Stream<Group> groups() {
        return IntStream.range(0, 1_000).mapToObj(Group::of);
    }

    @Test
    void everyPartitionGoesToOneMemberAndTheSharesAreEven() {
        groups().forEach(group -> {
            List<Set<Integer>> shares =
                    group.members().stream().map(group::shareOf).toList();
            int least = group.partitions() / shares.size();

            assertThat(shares.stream().flatMap(Set::stream).sorted())
                    .as("%s", group)
                    .isEqualTo(IntStream.range(0, group.partitions()).boxed().toList());
            assertThat(shares).as("%s", group).allMatch(share -> share.size() == least || share.size() == least + 1);
        });
    }

    @Test
    void fromTheFirstTurnTheRemainderGoesToTheMembersThatSortFirstAsInTheFirstRelease() {
        groups().forEach(group -> {
            int size = group.members().size();
            for (int rank = 0; rank < size; rank++) {
                assertThat(PartitionAssignor.shareOf(group.members().get(rank), group.members(), group.partitions(), 0))
                        .as("rank %d of %s", rank, group)
                        .hasSize(group.partitions() / size + (rank < group.partitions() % size ? 1 : 0));
            }
        });
    }

    @Test
    void anotherTurnNamesTheSamePartitionsAsInTheFirstRelease() {
        List<String> members = List.of("c", "a", "b");

        assertThat(PartitionAssignor.shareOf("a", members, 8, 1)).containsOnly(2, 5);
        assertThat(PartitionAssignor.shareOf("a", members, 8, -1)).containsOnly(1, 4, 7);
        assertThat(PartitionAssignor.shareOf("b", members, 8, Integer.MAX_VALUE))
                .containsOnly(0, 3, 6);
    }
}
