package dev.eda.test.shop;

import dev.eda.DeliveryContext;
import dev.eda.EdaEvent;
import dev.eda.EdaListener;
import dev.eda.EventEnvelope;
import dev.eda.EventKey;
import dev.eda.EventPublisher;
import dev.eda.PublishInterceptor;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;

/** The application under test. */
@SpringBootConfiguration
@EnableAutoConfiguration
class Shop {

    @EdaEvent(type = "order.placed")
    record Placed(@EventKey String id) {}

    final List<String> handled = new CopyOnWriteArrayList<>();

    @Autowired
    ObjectProvider<EventPublisher> events;

    @EdaListener
    void ship(Placed event) {
        events.getObject().publish("events", "order.shipped", Map.of("id", event.id()));
    }

    @EdaListener({"order.shipped", "reminder"})
    void note(EventEnvelope event) {
        handled.add(event.eventType());
    }

    @EdaListener(value = "mail", retries = 2, retryDelay = "1h")
    void mail(DeliveryContext delivery) {
        handled.add("attempt " + delivery.attempt());
        throw new IllegalStateException("mail is down");
    }

    @Bean
    PublishInterceptor tenant() {
        return event -> event.withHeaders(Map.of("tenant", "a"));
    }
}
