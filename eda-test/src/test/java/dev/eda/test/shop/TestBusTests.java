package dev.eda.test.shop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.eda.EventEnvelope;
import dev.eda.EventPublisher;
import dev.eda.EventScheduler;
import dev.eda.test.TestBus;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.ConfigurableApplicationContext;

@SpringBootTest(properties = "eda.provider=executor")
class TestBusTests {

    @Autowired
    EventPublisher events;

    @Autowired
    TestBus bus;

    @Autowired
    Shop shop;

    @BeforeEach
    void forget() {
        shop.handled.clear();
    }

    @Test
    void awaitsACascade() {
        events.publish(new Shop.Placed("1"));
        bus.awaitIdle();
        assertThat(shop.handled).containsExactly("order.shipped");
    }

    @Test
    void advancesThroughRetriesAndThenFailsOnTheDeadLetter() {
        events.publish("events", "mail", Map.of());
        bus.settle();
        assertThatThrownBy(() -> bus.awaitIdle(Duration.ofMillis(20))).hasMessageContaining("retry is still waiting");
        bus.advance(Duration.ofMinutes(170));
        assertThat(shop.handled).containsExactly("attempt 1", "attempt 2");
        bus.advance(Duration.ofMinutes(11));
        assertThatThrownBy(bus::awaitIdle)
                .isInstanceOf(AssertionError.class)
                .hasMessageContainingAll("shop.mail", "mail is down");
    }

    @RepeatedTest(2)
    void theClockBeanMovesWithTheBusAndATestsTimersEndWithIt(
            @Autowired Clock clock, @Autowired EventScheduler scheduler) {
        Instant start = clock.instant();
        assertThat(start).isBefore(Instant.now().plusSeconds(1));
        assertThat(scheduler.cancel("daily")).isFalse();

        scheduler.schedule(
                "daily",
                "@daily",
                ZoneOffset.UTC,
                EventEnvelope.builder("events", "reminder").build());
        bus.advance(Duration.ofDays(3));

        assertThat(shop.handled).hasSize(3);
        assertThat(clock.instant()).isAfterOrEqualTo(start.plus(Duration.ofDays(3)));
    }

    @Test
    void advancesToADelayedEvent() {
        events.publish(EventEnvelope.builder("events", "reminder")
                .deliverAt(bus.clock().instant().plus(Duration.ofDays(2)))
                .build());
        bus.advance(Duration.ofDays(1));
        bus.awaitIdle();
        assertThat(shop.handled).isEmpty();
        bus.advance(Duration.ofDays(1));
        assertThat(shop.handled).containsExactly("reminder");
    }

    @Test
    void reachesATimeBetweenTwoMillisecondsOnAFixedClock() {
        Instant start = Instant.parse("2027-01-01T00:00:00.000500Z");
        try (ConfigurableApplicationContext context = new SpringApplicationBuilder(Shop.class)
                .web(WebApplicationType.NONE)
                .initializers(starting ->
                        starting.getBeanFactory().registerSingleton("clock", Clock.fixed(start, ZoneOffset.UTC)))
                .run("--eda.provider=executor")) {
            context.getBean(EventScheduler.class)
                    .schedule(
                            "t",
                            start.plus(Duration.ofDays(1)),
                            EventEnvelope.builder("events", "reminder").build());

            TestBus.of(context).advance(Duration.ofDays(1).minusMillis(1));
            assertThat(context.getBean(Shop.class).handled).isEmpty();
            TestBus.of(context).advance(Duration.ofMillis(1));
            assertThat(context.getBean(Shop.class).handled).containsExactly("reminder");
        }
    }
}
