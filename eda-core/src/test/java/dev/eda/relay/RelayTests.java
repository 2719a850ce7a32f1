package dev.eda.relay;

import static dev.eda.spi.Waits.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.eda.codec.JsonEventSerializer;
import dev.eda.store.Forwarder;
import dev.eda.store.OutboxStore;
import dev.eda.transport.Message;
import dev.eda.workers.EngineClock;
import dev.eda.workers.ManualPlatform;
import dev.eda.workers.Workers;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.json.JsonMapper;

/** Time stands still unless a test moves it, so nothing here is found by a poll by accident. */
class RelayTests {
    private final ManualPlatform platform = new ManualPlatform();
    private final Workers workers = new Workers(new EngineClock(platform));
    private final FakeOutbox outbox = new FakeOutbox();
    private final Queue<String> forwarded = new ConcurrentLinkedQueue<>();
    private final Queue<String> calls = new ConcurrentLinkedQueue<>();
    private volatile boolean broken;
    private volatile boolean findsOthersRows;

    private final Relay relay = new Relay(
            outbox,
            new Forwarder() {
                @Override
                public Round forward(int max) {
                    if (broken) {
                        throw new IllegalStateException("down");
                    }
                    OutboxStore.Batch batch = outbox.oldest(2);
                    batch.messages().forEach(message -> forwarded.add(message.eventId()));
                    outbox.delete(batch.ids());
                    return new Round(batch.ids().size(), batch.full());
                }

                @Override
                public boolean findsOthersRows() {
                    return findsOthersRows;
                }

                @Override
                public void reset() {
                    calls.add("reset");
                }

                @Override
                public void finish() {
                    calls.add("finish");
                }
            },
            new CronEvents(new JsonEventSerializer(JsonMapper.shared())),
            workers);

    @AfterEach
    void stop() {
        relay.stop();
    }

    private static Message message(String id) {
        return new Message("orders", null, "placed", id, new byte[0]);
    }

    private void start() {
        relay.start();
        soon().until(() -> outbox.polls.get() > 0);
    }

    private void awaitForwarded(String... ids) {
        soon().until(() -> List.copyOf(forwarded), List.of(ids)::equals);
    }

    @Test
    void aCommitHasTheWholeOutboxForwardedWithoutAPoll() {
        start();
        outbox.add(Stream.of("1", "2", "3", "4").map(RelayTests::message).toList());

        outbox.commit(message("5"));

        awaitForwarded("1", "2", "3", "4", "5");
        assertThat(outbox.polls).hasValue(1);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, -3_600})
    void aPollFindsAnotherInstancesRowsAlsoAfterTheClockWasSetBack(int seconds) {
        start();
        outbox.add(List.of(message("1")));

        platform.advance(Duration.ofSeconds(seconds));

        awaitForwarded("1");
    }

    @Test
    void aForwarderThatOthersRelyOnIsCalledWithoutAPoll() {
        findsOthersRows = true;
        start();

        outbox.add(List.of(message("1")));

        awaitForwarded("1");
        assertThat(outbox.polls).hasValue(1);
    }

    @Test
    void aFailureShowsInHealthAndTheRowsAreTriedAgain() {
        start();
        broken = true;
        outbox.commit(message("1"));
        soon().until(() -> !workers.problems().isEmpty());
        assertThat(calls).contains("reset");

        broken = false;

        awaitForwarded("1");
        soon().until(() -> workers.problems().isEmpty());
    }

    @Test
    void aDelayedEventIsReleasedWhenItIsDue() {
        start();
        Instant due = workers.clock().now().plusSeconds(60);
        outbox.commitDelayed(message("later"), due);
        workers.clock().advance(Duration.ofSeconds(59));
        outbox.commit(message("now"));
        awaitForwarded("now");
        assertThat(relay.workload().nextDelayed()).isEqualTo(due);

        workers.clock().advance(Duration.ofSeconds(1));

        awaitForwarded("now", "later");
    }

    @Test
    void aStopForwardsWhatWasCommittedDuringTheLastRound() {
        CompletableFuture<Boolean> inRound = new CompletableFuture<>();
        CompletableFuture<Boolean> goOn = new CompletableFuture<>();
        start();
        outbox.afterRead = messages -> {
            inRound.complete(true);
            goOn.join();
        };
        outbox.commit(message("1"));
        soon().until(inRound::isDone);
        Stream.of("2", "3", "4").map(RelayTests::message).forEach(outbox::commit);

        workers.close();
        goOn.complete(true);

        soon().until(() -> calls.contains("finish"));
        assertThat(forwarded).containsExactly("1", "2", "3", "4");
    }

    @Test
    void sentSoFarIgnoresLaterRowsAndOtherDestinations() {
        outbox.add(List.of(message("1")));
        BooleanSupplier sent = relay.sentSoFar(Set.of("orders"));
        outbox.add(List.of(message("2")));
        assertThat(sent.getAsBoolean()).isFalse();
        assertThat(relay.sentSoFar(Set.of("audit")).getAsBoolean()).isTrue();

        outbox.delete(List.of(1L));

        assertThat(sent.getAsBoolean()).isTrue();
    }
}
