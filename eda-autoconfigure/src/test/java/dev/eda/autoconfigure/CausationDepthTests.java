package dev.eda.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;

import dev.eda.DeadLetterFilter;
import dev.eda.DeadLetters;
import dev.eda.EdaListener;
import dev.eda.EventEnvelope;
import dev.eda.EventHeaders;
import dev.eda.EventPublisher;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;

/** Which chains of events count as a loop. */
class CausationDepthTests extends BusTestSupport {

    static class Batches extends Recording {
        @Autowired
        EventPublisher events;

        @EdaListener
        void on(List<Placed> placed) {
            saw(placed.size());
            events.publishAll(placed);
        }
    }

    /** Publishes one event, whose listener publishes what the function makes of each, up to this many in all. */
    private void runChain(int length, UnaryOperator<EventEnvelope.Builder> next) {
        EventPublisher events = start();
        events.subscribe("tick", event -> {
            seen.all.add(event);
            if (seen.all.size() < length) {
                events.publish(
                        next.apply(event.toBuilder().eventId(UUID.randomUUID().toString()))
                                .build());
            }
        });
        events.publish("events", "tick", Map.of(), Map.of(EventHeaders.CAUSATION_DEPTH, "not a number"));
    }

    @Test
    void aLoopEndsAtAThousandAndAReplayLetsItGoOn() {
        runChain(1_500, copy -> copy);

        assertThat(seen.all).hasSize(1_001);
        assertThat(deadLetters())
                .singleElement()
                .satisfies(entry -> assertThat(entry.exceptionMessage()).contains("eda.max-causation-depth"));

        context.getBean(DeadLetters.class).replay(DeadLetterFilter.all());

        assertThat(seen.all).hasSize(1_500);
        assertThat(deadLetters()).isEmpty();
    }

    @Test
    void zeroSetsNoLimit() {
        set("eda.max-causation-depth=0");
        runChain(1_500, copy -> copy);
        assertThat(seen.all).hasSize(1_500);
    }

    @Test
    void aDelayStartsTheCountAgain() {
        set("eda.max-causation-depth=2");
        runChain(20, copy -> copy.deliverAt(seen.all.size() % 3 == 0 ? Instant.ofEpochSecond(seen.all.size()) : null));
        eventually(() -> assertThat(seen.all).hasSize(20));
    }

    @Test
    void aCopiedTimeIsNoDelay() {
        set("eda.max-causation-depth=2");
        runChain(20, copy -> copy.deliverAt(Instant.EPOCH));
        eventually(() -> assertThat(deadLetters()).hasSize(1));
    }

    @Test
    void aBatchListenersLoopEndsToo() {
        set("eda.max-causation-depth=2");

        start(Batches.class).publishAll(List.of(new Placed("a", 1), new Placed("b", 2)));

        assertThat(seen.all).containsExactly(2, 2, 2, 1, 1);
        assertThat(deadLetters()).hasSize(2);
    }
}
