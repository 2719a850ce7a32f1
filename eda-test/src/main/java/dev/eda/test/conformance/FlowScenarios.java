package dev.eda.test.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.eda.DeadLetterEntry;
import dev.eda.DeliveryContext;
import dev.eda.ListenerTimeoutException;
import dev.eda.RetryAfterException;
import java.time.Duration;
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
}
