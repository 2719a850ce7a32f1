package dev.eda.test.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.eda.DeadLetterEntry;
import dev.eda.DeadLettered;
import dev.eda.DeliveryContext;
import dev.eda.EventLoopException;
import dev.eda.ListenerTimeoutException;
import dev.eda.RetryAfterException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

/** A listener's limits hold, and delay no other listener. */
interface FlowScenarios extends Scenarios {

    @Test
    default void rollsBackAnAttemptThatIgnoresItsTimeOut() {
        rig().with("eda.listeners.ledger.timeout", "100ms");
        rig().ledger.does((step, context) -> {
            try {
                new CountDownLatch(1).await();
            } catch (InterruptedException ignored) {
                rig().publish("late", 2);
            }
        });

        rig().publish("a", 1);
        rig().bus().settle();

        assertThat(rig().booked("a")).isEmpty();
        assertThat(rig().first.handled()).containsExactly(new Step("a", 1));
        assertThat(rig().dead())
                .extracting(DeadLetterEntry::listenerId, DeadLetterEntry::exceptionClass)
                .containsExactly(tuple("ledger", ListenerTimeoutException.class.getName()));
    }

    @Test
    default void debouncesOneListenerWhileAnotherKeepsToItsRate() {
        rig().with("eda.listeners.first.debounce", "10m").with("eda.listeners.second.rate", "12/h");

        rig().publish("a", 1, 2);
        rig().bus().advance(Duration.ofMinutes(6));
        assertThat(rig().second.handled("a")).containsExactly(1, 2);
        rig().publish("a", 3);
        rig().bus().advance(Duration.ofMinutes(1));
        assertThat(rig().second.handled("a")).containsExactly(1, 2);
        rig().bus().advance(Duration.ofMinutes(8));
        assertThat(rig().first.handled()).isEmpty();
        rig().bus().advance(Duration.ofMinutes(2));

        assertThat(rig().first.handled("a")).containsExactly(3);
        assertThat(rig().second.handled("a")).containsExactly(1, 2, 3);
    }

    @Test
    default void putsAnEventOffWithoutSpendingAnAttemptForUpToADay() {
        rig().second.does((step, context) -> {
            if (step.n() == 1) {
                throw new IllegalStateException(new RetryAfterException(Duration.ofHours(10)));
            }
        });

        rig().publish("a", 1, 2);
        rig().publish("b", 3);
        rig().bus().advance(Duration.ofHours(19));
        assertThat(rig().second.handled()).containsExactly(new Step("b", 3));
        assertThat(rig().dead()).isEmpty();
        rig().bus().advance(Duration.ofHours(2));

        assertThat(rig().second.attempts()).extracting(DeliveryContext::attempt).containsOnly(1);
        assertThat(rig().dead()).extracting(DeadLetterEntry::listenerId).containsExactly("second");
    }

    @Test
    default void endsALoopWithADeadLetterAndTellsOfIt() {
        rig().with("eda.max-causation-depth", 2).with("rig.notices", true);
        rig().second
                .does((step, context) ->
                        rig().events().publish("steps", "other", new Step("a", step.n() + 1), Map.of("tenant", "x")));

        rig().events().publish("steps", "other", new Step("a", 0));
        rig().bus().settle();

        assertThat(rig().first.handled("a")).containsExactly(0, 1, 2);
        assertThat(rig().notices).singleElement().satisfies(envelope -> {
            DeadLettered notice = envelope.payloadAs(DeadLettered.class);
            assertThat(envelope.headers()).containsEntry("tenant", "x");
            assertThat(notice.listenerId()).isEqualTo("second");
            assertThat(notice.exceptionClass()).isEqualTo(EventLoopException.class.getName());
            assertThat(rig().dead()).extracting(DeadLetterEntry::id).containsExactly(notice.deadLetterId());
        });
    }
}
