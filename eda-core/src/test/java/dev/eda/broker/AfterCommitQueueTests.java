package dev.eda.broker;

import static dev.eda.broker.FakeTransport.messages;
import static dev.eda.spi.Waits.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.eda.EventEnvelope;
import dev.eda.EventPublishException;
import dev.eda.broker.FakeTransport.Answer;
import dev.eda.spi.PublishTarget;
import java.time.Duration;
import java.util.Collections;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AfterCommitQueueTests {
    private final FakeTransport broker = new FakeTransport();
    private final Queue<String> refused = new ConcurrentLinkedQueue<>();
    private final AfterCommitQueue queue = new AfterCommitQueue(
            "fake", broker.sender, (message, cause) -> refused.add(message.eventId()), broker.workers);

    @AfterEach
    void stop() {
        broker.close();
    }

    private void commit(String destination, String... ids) {
        queue.stage(messages(destination, ids)).complete(true);
    }

    /** Returns once the action is waiting. */
    private static Future<?> waiting(Runnable action) {
        FutureTask<Boolean> task = new FutureTask<>(action, true);
        Thread thread = new Thread(task);
        thread.start();
        soon().until(() -> thread.getState() == Thread.State.TIMED_WAITING);
        return task;
    }

    @Test
    void aCommitReturnsOnceTheBrokerHasItsEventsAndARollbackSendsNone() {
        queue.stage(messages("orders", "a1")).complete(false);
        commit("orders", "a2", "a3");

        assertThat(broker.takenIds()).containsExactly("a2", "a3");
        assertThat(queue.isEmpty()).isTrue();
    }

    @ParameterizedTest
    @CsvSource({"true, a1 a2", "false, a2"})
    void eventsAreSentInTheOrderOfTheirStagingWhicheverCommitEndsFirst(boolean firstCommits, String expected) {
        PublishTarget.Staged first = queue.stage(messages("orders", "a1"));
        Future<?> second = waiting(() -> commit("orders", "a2"));
        assertThat(broker.taken).isEmpty();

        first.complete(firstCommits);

        soon().until(second::isDone);
        assertThat(String.join(" ", broker.takenIds())).isEqualTo(expected);
    }

    @Test
    void duringAnOutageCommitsReturnAndTheirEventsFollowInOrder() {
        broker.failOn("orders");
        commit("orders", "a1");
        commit("orders", "a2");
        commit("audit", "b1");
        BooleanSupplier sent = queue.sentSoFar(Set.of("orders"));
        assertThat(broker.takenIds()).containsExactly("b1");
        assertThat(queue.problems()).singleElement().asString().contains("waiting in memory for fake");
        assertThat(sent.getAsBoolean()).isFalse();

        broker.recover();

        soon().until(sent::getAsBoolean);
        assertThat(broker.takenIds()).containsExactly("b1", "a1", "a2");
        assertThat(queue.problems()).isEmpty();
    }

    @Test
    void aRefusedEventIsReportedOnceAndItsKeyGoesOn() {
        broker.answer("a1", Answer.REFUSE);

        commit("orders", "a1", "a2");

        assertThat(refused).containsExactly("a1");
        assertThat(broker.takenIds()).containsExactly("a2");
    }

    @Test
    void anEventOutsideATransactionWaitsOnlyForItsOwnKeyAndNotForEver() {
        broker.failOn("orders");
        commit("orders", "a1");
        queue.awaitEarlierOnesOf(messages("orders", "b1", "-1"));
        Future<?> sameKey = waiting(() -> queue.awaitEarlierOnesOf(messages("orders", "a2")));

        broker.platform.advance(Duration.ofSeconds(10));

        assertThatThrownBy(sameKey::get).hasCauseInstanceOf(EventPublishException.class);
    }

    @Test
    void aFullQueueRefusesEventsUntilThereIsRoom() {
        EventEnvelope event = EventEnvelope.builder("orders", "placed").build();
        PublishTarget.Staged large = queue.stage(Collections.nCopies(10_000, FakeTransport.message("orders", "a1")));
        assertThatThrownBy(() -> queue.admit(event)).hasMessageContaining("10000 committed events");

        large.complete(false);

        queue.admit(event);
    }

    @Test
    void closingWaitsForTheBrokerToTakeTheRest() {
        broker.failOn("orders");
        commit("orders", "a1");
        Future<?> closed = waiting(queue::close);

        broker.recover();

        soon().until(closed::isDone);
        assertThat(broker.takenIds()).containsExactly("a1");
    }
}
