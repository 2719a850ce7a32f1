package dev.eda.broker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.eda.EdaListener;
import dev.eda.spi.SubscribedDestinations;
import dev.eda.transport.Membership;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class SubscriptionsTests {
    private static final Membership NEW_AT_THE_END = new Membership("app", EdaListener.Start.LATEST, false);

    private final FakeTransport broker = new FakeTransport();
    private final AtomicInteger discoveries = new AtomicInteger();
    private SubscribedDestinations wanted = new SubscribedDestinations(false, Set.of("orders"));

    private Subscriptions refreshed(Membership membership, boolean readsReplays) {
        Subscriptions subscriptions = new Subscriptions(
                broker.topics, discoveries::incrementAndGet, broker.context, membership, () -> wanted, readsReplays);
        assertThat(subscriptions.refresh()).isEmpty();
        return subscriptions;
    }

    private static List<String> newTopics(Subscriptions subscriptions) {
        List<String> names = new ArrayList<>();
        subscriptions.followNewTopics(topic -> names.add(topic.destination()));
        return names;
    }

    @Test
    void aReceiverGetsEachTopicOnceAndIsWokenForANewOne() {
        broker.existing.add("unwanted");
        Subscriptions subscriptions = refreshed(Membership.of("app"), true);
        AtomicInteger wakeUps = new AtomicInteger();
        subscriptions.onJoin(wakeUps::incrementAndGet);
        assertThat(subscriptions.followsAll()).isFalse();
        assertThat(newTopics(subscriptions)).containsExactly("orders", "_group.app");
        assertThat(subscriptions.followsAll()).isTrue();

        wanted = new SubscribedDestinations(false, Set.of("orders", "audit"));
        assertThat(subscriptions.followsAll()).isFalse();
        assertThat(discoveries).hasValue(1);
        subscriptions.refresh();

        assertThat(wakeUps).hasValue(1);
        assertThat(newTopics(subscriptions)).containsExactly("audit");
    }

    @Test
    void aNewGroupSkipsOnlyWhatWasThereAtItsFirstStart() {
        wanted = new SubscribedDestinations(true, Set.of());
        broker.existing.addAll(Set.of("old", "_dead.other"));
        Subscriptions first = refreshed(NEW_AT_THE_END, false);
        broker.existing.add("later");
        first.refresh();
        assertThat(broker.joins).containsExactly("old at its end", "_group.app", "later");

        broker.joins.clear();
        refreshed(NEW_AT_THE_END, false);

        assertThat(broker.joins).containsExactly("later", "old", "_group.app");
    }

    @Test
    void afterAFailureAllIsJoinedAgainAndNothingIsSkipped() {
        Subscriptions subscriptions = refreshed(Membership.BROADCAST, true);
        newTopics(subscriptions);
        broker.existing.clear();

        subscriptions.forget();
        subscriptions.refresh();

        assertThat(broker.joins).containsExactly("orders at its end", "orders");
        assertThat(broker.existing).containsExactly("orders");
        assertThat(newTopics(subscriptions)).containsExactly("orders");
    }

    @Test
    void aDestinationThatFailsIsNamedAndHoldsUpNoOther() {
        wanted = new SubscribedDestinations(false, Set.of("audit", "orders"));
        broker.failsToPrepare = "audit"::equals;
        Subscriptions subscriptions = refreshed(Membership.of("app"), false);
        assertThat(newTopics(subscriptions)).containsExactly("orders");
        assertThat(subscriptions.problems()).singleElement().asString().contains("Group app can't read audit");
        assertThat(subscriptions.followsAll()).isFalse();

        broker.failsToPrepare = destination -> false;
        subscriptions.refresh();

        assertThat(newTopics(subscriptions)).containsExactly("audit");
        assertThat(subscriptions.problems()).isEmpty();
    }

    @Test
    void aDestinationThatIsNoLongerWantedIsNoLongerAProblem() {
        broker.failsToPrepare = "orders"::equals;
        Subscriptions subscriptions = refreshed(Membership.of("app"), false);

        wanted = new SubscribedDestinations(false, Set.of());
        subscriptions.refresh();

        assertThat(subscriptions.problems()).isEmpty();
    }
}
