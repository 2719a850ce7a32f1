package dev.eda.samples.bridge;

import static java.util.Objects.requireNonNull;

import dev.eda.EventEnvelope;
import dev.eda.EventInbox;
import dev.eda.EventSink;
import jakarta.jms.JMSException;
import jakarta.jms.TextMessage;
import java.util.List;
import org.springframework.jms.annotation.JmsListener;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.stereotype.Component;
import tools.jackson.databind.json.JsonMapper;

@Component
class JmsBridge implements EventSink {

    private final EventInbox inbox;
    private final JmsTemplate jms;
    private final JsonMapper json;

    JmsBridge(EventInbox inbox, JmsTemplate jms, JsonMapper json) {
        this.inbox = inbox;
        this.jms = jms;
        this.json = json;
    }

    @JmsListener(destination = "orders")
    void receive(TextMessage message) throws JMSException {
        Warehouse.Order order = json.readValue(message.getText(), Warehouse.Order.class);
        inbox.accept(EventEnvelope.builder("orders", "order.placed")
                .eventId(message.getJMSMessageID())
                .key(order.orderId())
                .payload(order)
                .build());
    }

    @Override
    public void send(List<EventEnvelope> events) {
        for (EventEnvelope event : events) {
            jms.convertAndSend("picks", json.writeValueAsString(event.payload()), message -> {
                message.setStringProperty("eventId", event.eventId());
                message.setStringProperty("tenant", event.tenant());
                message.setStringProperty(
                        "JMSXGroupID", requireNonNull(event.key()).partitionKey());
                return message;
            });
        }
    }
}
