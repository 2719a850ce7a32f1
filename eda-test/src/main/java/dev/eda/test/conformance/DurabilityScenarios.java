package dev.eda.test.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.eda.DeadLetterFilter;
import dev.eda.EventEnvelope;
import dev.eda.EventPublishException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

/** What a stop keeps, and what a second delivery does. */
interface DurabilityScenarios extends Scenarios {

    @Test
    default void keepsADeadLetterAndWhatWaitsBehindItAcrossARestartIfDurable() {
        rig().first.failsOn(step -> step.n() == 1);
        rig().publish("a", 1, 2);
        rig().bus().settle();

        rig().restart();
        rig().first.recovers();
        rig().publish("a", 3);
        rig().bus().settle();
        assertThat(rig().first.handled("a")).isEqualTo(has(Capability.PARKING) ? List.of() : List.of(2, 3));

        assertThat(rig().deadLetters().replay(DeadLetterFilter.all())).isEqualTo(has(Capability.DURABLE) ? 1 : 0);
        rig().bus().awaitIdle();
        List<Integer> withoutParking = has(Capability.DURABLE) ? List.of(2, 3, 1) : List.of(2, 3);
        assertThat(rig().first.handled("a")).isEqualTo(has(Capability.PARKING) ? List.of(1, 2, 3) : withoutParking);
        assertThat(rig().second.handled("a")).containsExactly(1, 2, 3);
    }

    @Test
    default void appliesADuplicateOnceWithReceipts() {
        EventEnvelope event = EventEnvelope.builder("steps", "step")
                .key("a")
                .payload(new Step("a", 1))
                .build();
        rig().events().publish(event);
        rig().events().publish(event);
        rig().bus().awaitIdle();

        assertThat(rig().booked("a")).hasSize(has(Capability.RECEIPTS) ? 1 : 2);
        assertThat(rig().first.handled("a")).containsExactly(1, 1);
    }

    @Test
    default void finishesRunningListenersWhenStoppedAndCanStartAgain() {
        CountDownLatch release = new CountDownLatch(1);
        rig().first.does((step, context) -> Threads.pass(release));
        rig().inTransaction(transaction -> rig().publish("a", 1, 2));
        await().until(() -> !rig().first.attempts().isEmpty());

        CompletableFuture<Void> stopped = CompletableFuture.runAsync(rig().events()::stop);
        await().during(Duration.ofMillis(200)).until(() -> !stopped.isDone());
        release.countDown();
        stopped.join();
        assertThat(rig().second.handled("a")).startsWith(1);

        if (has(Capability.DURABLE)) {
            rig().publish("a", 3);
            rig().events().start();
        } else {
            assertThatThrownBy(() -> rig().publish("a", 3)).isInstanceOf(EventPublishException.class);
            rig().events().start();
            rig().publish("a", 3);
        }
        rig().bus().awaitIdle();
        assertThat(rig().second.handled("a")).containsExactly(1, 2, 3);
    }
}
