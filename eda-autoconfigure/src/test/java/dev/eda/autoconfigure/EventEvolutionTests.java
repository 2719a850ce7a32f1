package dev.eda.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.eda.EdaEvent;
import dev.eda.EdaListener;
import dev.eda.EventEnvelope;
import dev.eda.EventKey;
import dev.eda.EventPublisher;
import dev.eda.MessageKey;
import dev.eda.Upcaster;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;

class EventEvolutionTests extends BusTestSupport {

    @EdaEvent(type = "priced", aliases = "costed", version = 3)
    record Priced(@EventKey String sku, int cents) {}

    static class Prices extends Recording {
        @EdaListener
        void on(Priced event, EventEnvelope envelope) {
            saw(List.of(envelope.eventType(), envelope.version(), event));
        }
    }

    static class Steps {
        @Bean
        Upcaster rename() {
            return Upcaster.of("priced", 1, old -> Map.of("sku", old.get("name"), "cents", old.get("euros")));
        }

        @Bean
        Upcaster scale() {
            return Upcaster.of(
                    "priced", 2, old -> Map.of("sku", old.get("sku"), "cents", (int) old.get("cents") * 100));
        }
    }

    @Test
    void resolvesTheAliasAndThenChainsUpcasters() {
        start(Prices.class, Steps.class).publish("events", "costed", Map.of("name", "a", "euros", 2));
        assertThat(seen.all).containsExactly(List.of("priced", 3, new Priced("a", 200)));
    }

    @Test
    void takesVersionAndKeyFromAnEventClassInsideAnEnvelope() {
        EventPublisher events = start(Prices.class, Steps.class);
        events.subscribe("*", event -> seen.all.add(event.key()));
        events.publish(EventEnvelope.builder("events", "priced")
                .payload(new Priced("a", 2))
                .build());
        events.publish(EventEnvelope.builder("events", "priced")
                .key("own")
                .payload(new Priced("a", 2))
                .build());
        List<Object> unchanged = List.of("priced", 3, new Priced("a", 2));
        assertThat(seen.all).containsExactly(unchanged, MessageKey.of("a"), unchanged, MessageKey.of("own"));
    }

    @Test
    void keepsTheOriginalWhenAnUpcasterFails() {
        start(Prices.class, Steps.class).publish("events", "priced", Map.of("name", "a"));
        assertThat(deadLetters())
                .extracting(entry -> entry.envelope().payload())
                .containsExactly(Map.of("name", "a"));
    }

    @Test
    void asksForAMissingUpcaster() {
        start(Prices.class).publish("events", "priced", Map.of("name", "a"));
        assertThat(deadLetters().get(0).exceptionMessage()).endsWith("Add an Upcaster bean from version 1");
    }

    @Test
    void refusesTwoUpcastersForOneStep() {
        context.registerBean(Upcaster.class, () -> Upcaster.of("priced", 1, old -> old));
        assertThatThrownBy(() -> start(Steps.class)).hasStackTraceContaining("Two Upcaster beans lift version 1");
    }
}
