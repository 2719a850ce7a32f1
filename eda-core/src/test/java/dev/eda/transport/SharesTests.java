package dev.eda.transport;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class SharesTests {
    private static final Topic TOPIC = new Topic("fake", "orders", "eda.orders", Topic.Kind.EVENTS, 4, null);

    private final Map<Integer, Instance> locks = new HashMap<>();
    private final Instance one = new Instance("one");
    private final Instance other = new Instance("other");

    private final class Instance implements Assignments {
        final String name;
        final Shares<Integer> shares = new Shares<>(this);
        final Set<Partition> assigned = new HashSet<>();
        boolean busy;

        Instance(String name) {
            this.name = name;
        }

        void balance(String... members) {
            shares.balance(
                    TOPIC, name, List.of(members), number -> locks.putIfAbsent(number, this) == null ? number : null);
        }

        boolean handOver() {
            return shares.handOver((partition, number) -> locks.remove(number));
        }

        @Override
        public void gained(Partition partition) {
            assertThat(assigned.add(partition)).isTrue();
        }

        @Override
        public boolean revoking(Partition partition) {
            assertThat(shares.held()).as("what can still be acknowledged").containsKey(partition);
            return !busy && assigned.remove(partition);
        }

        @Override
        public void lost(Partition partition) {
            assertThat(assigned.remove(partition)).isTrue();
        }
    }

    @Test
    void aPartitionMovesOnlyOnceTheEngineIsDoneWithIt() {
        one.balance();
        one.busy = true;
        one.balance("other");
        assertThat(one.handOver()).isFalse();
        other.balance("one");
        assertThat(other.assigned).isEmpty();
        assertThat(List.of(one, other)).noneMatch(each -> each.shares.isSettled());

        one.busy = false;
        assertThat(one.handOver()).isTrue();
        one.balance("other");
        other.balance("one");

        assertThat(one.assigned).hasSize(2).doesNotContainAnyElementsOf(other.assigned);
        assertThat(other.assigned).hasSize(2);
        assertThat(List.of(one, other)).allMatch(each -> each.shares.isSettled());
    }

    @Test
    void aPartitionThatIsWantedBackWhileItLeavesIsGivenUpAndGainedAnew() {
        one.balance();
        one.balance("other");
        one.balance();

        assertThat(one.handOver()).isTrue();
        assertThat(one.shares.isSettled()).isFalse();
        one.balance();

        assertThat(one.assigned).hasSize(4);
        assertThat(one.shares.isSettled()).isTrue();
    }

    @Test
    void aLostPartitionIsNotHandedOver() {
        one.balance();
        one.shares.keepAtMost(3);

        one.shares.lost(TOPIC.partition(3));

        assertThat(one.handOver()).isFalse();
        assertThat(one.shares.held().keySet()).hasSize(3).isEqualTo(one.assigned);
        assertThat(one.shares.isSettled()).isFalse();
    }

    @Test
    void partitionsThatAreLeavingDoNotCountTowardsTheLimit() {
        one.balance();
        one.shares.keepAtMost(2);
        one.shares.keepAtMost(2);

        one.handOver();

        assertThat(one.assigned).containsOnly(TOPIC.partition(0), TOPIC.partition(1));
    }
}
