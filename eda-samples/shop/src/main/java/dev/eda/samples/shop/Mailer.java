package dev.eda.samples.shop;

import dev.eda.EdaListener;
import java.io.IOException;
import org.springframework.stereotype.Service;

/** Mail can't be rolled back, so this isn't transactional: after a crash, a customer may get a mail twice. */
@Service
class Mailer {

    private final OrderRepository orders;
    private final MailServer server;

    Mailer(OrderRepository orders, MailServer server) {
        this.orders = orders;
        this.server = server;
    }

    @EdaListener(retries = 4, retryDelay = "500ms")
    void announce(OrderShipped event) throws IOException {
        PurchaseOrder order = orders.findById(event.orderId()).orElseThrow();
        server.send(order.email(), "Order " + order.id() + " is on its way");
    }
}
