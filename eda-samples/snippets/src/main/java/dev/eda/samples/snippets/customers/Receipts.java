package dev.eda.samples.snippets.customers;

import dev.eda.EdaListener;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.springframework.stereotype.Component;

@Component
class Receipts {

    final Queue<String> sent = new ConcurrentLinkedQueue<>();

    @EdaListener
    void send(ReceiptRequested event) {
        if (event.email() != null) {
            sent.add("Receipt for " + event.orderId() + " to " + event.email());
        }
    }
}
