package dev.eda.samples.bridge;

import dev.eda.EdaEvent;
import dev.eda.EdaListener;
import dev.eda.EventKey;
import dev.eda.EventPublisher;
import org.springframework.stereotype.Component;
import org.springframework.transaction.annotation.Transactional;

/** The application's own part, which knows of neither JMS nor SQS. */
@Component
class Warehouse {

    record Order(String orderId, int line) {}

    @EdaEvent(type = "pick.requested", destination = "picks")
    record PickRequested(@EventKey String orderId, int line) {}

    record Payment(String orderId, int instalment) {}

    @EdaEvent(type = "receipt.issued", destination = "receipts")
    record ReceiptIssued(@EventKey String orderId, int instalment) {}

    private final EventPublisher events;

    Warehouse(EventPublisher events) {
        this.events = events;
    }

    @Transactional
    @EdaListener("order.placed")
    void pick(Order order) {
        events.publish(new PickRequested(order.orderId(), order.line()));
    }

    @Transactional
    @EdaListener("payment.received")
    void confirm(Payment payment) {
        events.publish(new ReceiptIssued(payment.orderId(), payment.instalment()));
    }
}
