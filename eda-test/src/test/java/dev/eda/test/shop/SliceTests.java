package dev.eda.test.shop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.eda.EventPublisher;
import dev.eda.test.AutoConfigureEda;
import dev.eda.test.PublishedEvents;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.data.jpa.test.autoconfigure.DataJpaTest;
import org.springframework.boot.jdbc.test.autoconfigure.JdbcTest;
import org.springframework.boot.test.autoconfigure.json.JsonTest;
import org.springframework.context.ApplicationContext;

class SliceTests {

    abstract static class Slice {
        @Autowired
        EventPublisher events;

        @Autowired
        PublishedEvents published;

        @Test
        void recordsEvents() {
            events.publish(new Shop.Placed("1"));
            assertThat(published).contains(new Shop.Placed("1"));
        }
    }

    @Nested
    @DataJpaTest(properties = "spring.autoconfigure.exclude=")
    class Jpa extends Slice {}

    @Nested
    @JdbcTest(properties = {"spring.autoconfigure.exclude=", "eda.provider=kafka", "eda.destinations.x.provider=redis"})
    class OfAnApplicationOnBrokers extends Slice {}

    @Nested
    @JdbcTest
    class Jdbc extends Slice {}

    @Nested
    @JsonTest
    @AutoConfigureEda
    class AnyOther extends Slice {}

    @Nested
    @JsonTest
    class WithoutTheBus {
        @Test
        void isLeftAlone(ApplicationContext context) {
            assertThat(context.getBeanNamesForType(EventPublisher.class)).isEmpty();
        }
    }
}
