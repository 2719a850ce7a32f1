package dev.eda.samples.snippets.billing;

import dev.eda.EventEnvelope;
import dev.eda.EventPublisher;
import java.time.Instant;
import java.util.Map;
import org.springframework.stereotype.Component;

@Component
class Reminders {

    private final EventPublisher events;

    Reminders(EventPublisher events) {
        this.events = events;
    }

    void remind(String invoiceId, Instant due) {
        events.publish(EventEnvelope.builder("invoices", "invoice.overdue")
                .key(invoiceId)
                .payload(Map.of("invoiceId", invoiceId))
                .deliverAt(due)
                .build());
    }
}
