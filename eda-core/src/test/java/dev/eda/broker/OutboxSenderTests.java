package dev.eda.broker;

import static dev.eda.broker.FakeTransport.messages;
import static dev.eda.spi.Waits.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.eda.broker.FakeTransport.Answer;
import dev.eda.store.ParkedEvent;
import dev.eda.transport.SendFailure;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OutboxSenderTests {
    private final FakeTransport broker = new FakeTransport();
    private final RefusedRows parked = new RefusedRows();
    private final List<String> reported = new ArrayList<>();
    private final OutboxSender sender = newSender();

    private OutboxSender newSender() {
        return new OutboxSender(
                broker.sender,
                parked.asParking(),
                broker.workers,
                (row, cause) -> reported.add(row.received().message().eventId()));
    }

    private static List<SendFailure> send(OutboxSender through, String... ids) {
        return through.send(messages("orders", ids), message -> false);
    }

    private void refuseA2() {
        broker.answer("a2", Answer.REFUSE);
        assertThat(send(sender, "a1", "a2", "b1", "a3")).isEmpty();
    }

    @Test
    void aRefusedEventHoldsOnlyItsKeyAlsoForTheNextRelay() {
        refuseA2();
        OutboxSender next = newSender();
        next.takeOver();

        assertThat(send(next, "a4", "b2")).isEmpty();

        assertThat(broker.takenIds()).containsExactly("a1", "b1", "b2");
        assertThat(parked.states()).containsExactly("a2 DEAD", "a3 WAITING", "a4 WAITING");
        assertThat(reported).containsExactly("a2");
    }

    @Test
    void aNewRelayLooksKeysUpUntilItHasReadAllParkedRows() {
        refuseA2();
        parked.scansMayGoOn = new CompletableFuture<>();
        OutboxSender next = newSender();
        next.takeOver();

        send(next, "a4", "b2");
        assertThat(broker.takenIds()).containsExactly("a1", "b1", "b2");

        parked.scansMayGoOn.complete(null);
        soon().until(() -> {
            parked.lookUps.set(0);
            send(next, "b3");
            return parked.lookUps.get() == 0;
        });
        send(next, "a5");
        assertThat(parked.states()).containsExactly("a2 DEAD", "a3 WAITING", "a4 WAITING", "a5 WAITING");
    }

    @Test
    void whatFailsBesideARefusalStaysInTheOutboxUnderItsOwnIndex() {
        broker.answers = message ->
                message.key().equals("a") ? Answer.REFUSE : message.key().equals("b") ? Answer.FAIL : Answer.TAKE;

        assertThat(send(sender, "a1", "c1", "a2", "b1", "b2"))
                .extracting(SendFailure::index)
                .containsExactly(3, 4);

        assertThat(broker.takenIds()).containsExactly("c1");
        assertThat(parked.states()).containsExactly("a1 DEAD", "a2 WAITING");
    }

    @ParameterizedTest
    @CsvSource({"WAITING, a1 b1 a2 a3 a4", "DISCARDED, a1 b1 a3 a4"})
    void aReplayOrADiscardReleasesTheKeyInOrder(ParkedEvent.State state, String expected) {
        refuseA2();
        broker.recover();
        parked.reviveFirst(state);
        assertThat(sender.hasReplays()).isTrue();

        assertThat(sender.resend(destination -> true)).isEmpty();
        send(sender, "a4");

        assertThat(String.join(" ", broker.takenIds())).isEqualTo(expected);
        assertThat(parked.states()).isEmpty();
    }

    @Test
    void aReplayThatIsRefusedAgainIsADeadLetterAgain() {
        refuseA2();
        parked.reviveFirst(ParkedEvent.State.WAITING);

        assertThat(sender.resend(destination -> true)).isEmpty();

        assertThat(parked.states()).containsExactly("a2 DEAD", "a3 WAITING");
        assertThat(reported).containsExactly("a2", "a2");
        assertThat(sender.hasReplays()).isFalse();
    }

    @Test
    void aReplayWaitsWhileItsDestinationFails() {
        refuseA2();
        parked.reviveFirst(ParkedEvent.State.WAITING);
        broker.failOn("orders");

        assertThat(sender.resend(destination -> false)).isEmpty();
        assertThat(sender.resend(destination -> true)).containsOnlyKeys("orders");

        assertThat(parked.states()).containsExactly("a2 WAITING", "a3 WAITING");
        assertThat(sender.hasReplays()).isTrue();
    }

    @Test
    void aProbeNeverOvertakesAParkedEvent() {
        refuseA2();

        assertThat(sender.probe(FakeTransport.message("orders", "a4"))).isFalse();
        assertThat(sender.probe(FakeTransport.message("orders", "b2"))).isTrue();

        assertThat(broker.takenIds()).containsExactly("a1", "b1", "b2");
    }
}
