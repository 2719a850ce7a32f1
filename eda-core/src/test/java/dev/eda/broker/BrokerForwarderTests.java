package dev.eda.broker;

import static dev.eda.broker.FakeTransport.messages;
import static dev.eda.spi.Waits.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.eda.broker.FakeTransport.Answer;
import dev.eda.relay.FakeOutbox;
import dev.eda.store.LeaseStore;
import dev.eda.store.ParkedEvent;
import dev.eda.transport.Message;
import dev.eda.workers.Stopwatch;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The test's thread is the relay's. Only the failing destinations have a thread of their own. */
class BrokerForwarderTests {
    private final FakeTransport broker = new FakeTransport();
    private final FakeOutbox outbox = new FakeOutbox();
    private final RefusedRows parked = new RefusedRows();
    private final OneLease lease = new OneLease();
    private final BrokerForwarder one = newForwarder();
    private final BrokerForwarder other = newForwarder();

    private BrokerForwarder newForwarder() {
        OutboxSender sender = new OutboxSender(broker.sender, parked.asParking(), broker.workers, (row, cause) -> {});
        return new BrokerForwarder(outbox, lease, sender, "fake", broker.workers);
    }

    @AfterEach
    void stop() {
        broker.close();
    }

    private static int forward(BrokerForwarder forwarder) {
        return forwarder.forward(Integer.MAX_VALUE).moved();
    }

    @Test
    void onlyTheHolderSendsAndItLetsGoWhenIdle() {
        outbox.add(messages("orders", "a1"));
        assertThat(forward(one)).isOne();
        outbox.add(messages("orders", "a2"));
        assertThat(forward(other)).isZero();
        assertThat(forward(one)).isOne();

        broker.platform.advance(Duration.ofSeconds(1));
        forward(one);
        outbox.add(messages("orders", "a3"));

        assertThat(forward(other)).isOne();
        assertThat(broker.takenIds()).containsExactly("a1", "a2", "a3");
        assertThat(broker.markedIds()).isEmpty();
    }

    @Test
    void aRelayThatLosesItsLeaseWhileItReadsSendsNothing() {
        outbox.add(messages("orders", "a1"));
        outbox.afterRead = messages -> {
            outbox.afterRead = later -> {};
            broker.platform.advance(LeaseStore.DURATION);
            forward(other);
        };

        assertThat(forward(one)).isZero();

        assertThat(broker.takenIds()).containsExactly("a1");
    }

    @Test
    void theSuccessorOfAFrozenRelayMarksEventsUntilTheOutboxIsEmpty() {
        forward(one);
        outbox.add(messages("orders", "a1", "a2"));
        broker.platform.advance(LeaseStore.DURATION);

        forward(other);
        outbox.add(messages("orders", "a3"));
        forward(other);

        assertThat(broker.takenIds()).containsExactly("a1", "a2", "a3");
        assertThat(broker.markedIds()).containsExactly("a1", "a2");
    }

    @Test
    void ofALongBacklogItMarksOnlyTheStartOfEachDestination() {
        forward(one);
        outbox.add(messages(
                "orders", IntStream.range(0, 5_000).mapToObj(n -> "a" + n).toArray(String[]::new)));
        outbox.add(messages("audit", "b1"));
        broker.platform.advance(LeaseStore.DURATION);

        soon().until(() -> forward(other) == 0);

        assertThat(broker.markedIds())
                .hasSize(2 * BrokerForwarder.MAX_ROWS + 1)
                .startsWith("a0")
                .endsWith("b1");
    }

    @Test
    void aRelayThatStopsWhileItMarksLeavesThatToTheNext() {
        forward(one);
        outbox.add(messages("orders", "a1", "a2"));
        broker.platform.advance(LeaseStore.DURATION);
        other.forward(1);
        other.finish();

        forward(newForwarder());

        assertThat(broker.markedIds()).containsExactly("a1", "a2");
    }

    @Test
    void aFailingDestinationIsNotReadUntilItWorksAndThenDrainsInOrder() {
        broker.failOn("failing");
        outbox.add(messages("failing", "a1", "a2", "a3"));
        forward(one);
        outbox.add(messages("orders", "b1"));
        outbox.add(messages("audit", "c1"));
        Thread relay = Thread.currentThread();
        List<Message> read = new ArrayList<>();
        outbox.afterRead = messages -> {
            if (Thread.currentThread().equals(relay)) {
                read.addAll(messages);
            }
        };

        assertThat(forward(one)).isEqualTo(2);
        assertThat(read).extracting(Message::eventId).containsExactly("b1", "c1");
        assertThat(one.problems()).singleElement().asString().contains("Events for failing wait in the outbox");

        broker.recover();
        soon().until(() -> one.problems().isEmpty());
        forward(one);
        assertThat(broker.takenIds()).containsExactly("b1", "c1", "a1", "a2", "a3");
        assertThat(outbox.size()).isZero();
    }

    @Test
    void aDestinationThatHasFailedForLongIsTriedLessOftenThanANewOne() {
        Queue<String> tried = new ConcurrentLinkedQueue<>();
        broker.answers = message -> {
            tried.add(FakeTransport.idOf(message) + "@" + broker.platform.nanoTime() / 1_000_000_000);
            return Answer.FAIL;
        };
        outbox.add(messages("old", "a1"));
        forward(one);
        broker.platform.advance(Duration.ofSeconds(8));
        soon().until(() -> tried.contains("a1@8"));

        outbox.add(messages("new", "b1"));
        forward(one);
        soon().until(() -> forward(one) == 0 && Collections.frequency(tried, "b1@8") >= 3);
        assertThat(Collections.frequency(tried, "a1@8")).isOne();

        broker.platform.advance(Duration.ofSeconds(2));
        soon().until(() -> forward(one) == 0 && tried.contains("a1@10"));
    }

    @Test
    void withoutTheLeaseAFailingDestinationIsOnlyWatchedUntilTheHolderGetsOn() {
        broker.failOn("orders");
        outbox.add(messages("orders", "a1", "a2"));
        forward(one);
        broker.platform.advance(LeaseStore.DURATION);
        AtomicInteger looks = new AtomicInteger();
        outbox.afterRead = messages -> looks.incrementAndGet();
        soon().until(() -> looks.get() >= 1);
        broker.recover();
        soon().until(() -> looks.get() >= 3);
        assertThat(broker.taken).isEmpty();
        assertThat(one.problems()).hasSize(1);

        other.forward(1);

        soon().until(() -> one.problems().isEmpty());
        assertThat(broker.takenIds()).containsExactly("a1");
    }

    @Test
    void aReplayIsSentAlthoughTheOutboxIsEmpty() {
        broker.answer("a1", Answer.REFUSE);
        outbox.add(messages("orders", "a1", "a2"));
        assertThat(forward(one)).isEqualTo(2);
        assertThat(one.hasOtherWork()).isFalse();
        broker.recover();
        parked.reviveFirst(ParkedEvent.State.WAITING);

        assertThat(one.hasOtherWork()).isTrue();
        forward(one);

        assertThat(broker.takenIds()).containsExactly("a1", "a2");
    }

    private final class OneLease implements LeaseStore {
        private final Stopwatch sinceRenewed = broker.workers.stopwatch();
        private String holder;
        private boolean free = true;

        @Override
        public Acquisition acquire(String name, String owner) {
            if (!free && !owner.equals(holder) && !sinceRenewed.hasReached(DURATION)) {
                return Acquisition.REFUSED;
            }
            Acquisition result = holder == null ? Acquisition.CLEAN : Acquisition.UNFINISHED;
            holder = owner;
            renew(name, owner);
            return result;
        }

        @Override
        public boolean renew(String name, String owner) {
            if (owner.equals(holder)) {
                free = false;
                sinceRenewed.restart();
            }
            return owner.equals(holder);
        }

        @Override
        public void release(String name, String owner, boolean finished) {
            if (owner.equals(holder)) {
                free = true;
                holder = finished ? null : owner;
            }
        }
    }
}
