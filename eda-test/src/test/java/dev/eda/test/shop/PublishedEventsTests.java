package dev.eda.test.shop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.eda.EventPublisher;
import dev.eda.Subscription;
import dev.eda.test.PublishedEvents;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.transaction.annotation.Transactional;

@SpringBootTest
class PublishedEventsTests {

    @Autowired
    EventPublisher events;

    @Autowired
    PublishedEvents published;

    @Test
    @Transactional
    void recordsEventsThatAreNeverCommitted() {
        events.publish(new Shop.Placed("1"));
        assertThat(published).hasTypes("order.placed").contains(new Shop.Placed("1"));
    }

    @RepeatedTest(2)
    void startsEmptyAndRecordsCascadesAfterTheApplicationsInterceptors() {
        assertThat(published).isEmpty();
        events.publish(new Shop.Placed("1"));
        assertThat(published).ofType(Shop.Placed.class).containsExactly(new Shop.Placed("1"));
        assertThat(published)
                .matching("order.*")
                .extracting(event -> event.headers().get("tenant"))
                .containsExactly("a", "a");
    }

    @Test
    void saysWhatWasPublishedInstead() {
        events.publish("events", "other", Map.of());
        assertThatThrownBy(() -> assertThat(published).contains(new Shop.Placed("1")))
                .isInstanceOf(AssertionError.class)
                .hasMessageContaining("[other]");
    }

    record Lossy(String kept, @JsonIgnore String lost) {}

    @Test
    void givesListenersWhatSurvivesTheSerializer() {
        List<Lossy> heard = new ArrayList<>();
        try (Subscription subscription = events.subscribe("lossy", event -> heard.add(event.payloadAs(Lossy.class)))) {
            events.publish("events", "lossy", new Lossy("a", "b"));
        }
        assertThat(heard).containsExactly(new Lossy("a", null));
    }
}
