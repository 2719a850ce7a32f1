package dev.eda.test.shop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.eda.EventEnvelope;
import dev.eda.EventPublisher;
import dev.eda.test.TestBus;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.RepetitionInfo;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;

@SpringBootTest(properties = "eda.provider=executor")
class CleanUpTests {

    @Autowired
    EventPublisher events;

    @Autowired
    TestBus bus;

    @Autowired
    Shop shop;

    @RepeatedTest(2)
    void findsNothingThatTheLastTestLeft(RepetitionInfo repetition) {
        if (repetition.getCurrentRepetition() == 1) {
            shop.handled.clear();
        }
        assertThat(bus.clock().instant()).isBefore(Instant.now().plusSeconds(60));
        bus.advance(Duration.ofDays(30));
        bus.awaitIdle();
        assertThat(shop.handled).isEmpty();

        events.publish("events", "order.placed", Map.of("id", List.of("unreadable")));
        events.publish("events", "mail", Map.of());
        events.publish(EventEnvelope.builder("events", "reminder")
                .deliverAt(bus.clock().instant().plus(Duration.ofDays(1)))
                .build());
        bus.settle();
        shop.handled.clear();
    }
}
