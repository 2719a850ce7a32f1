package dev.eda.samples.shop;

import dev.eda.EdaListener;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;
import tools.jackson.databind.JsonNode;

/** Hears Stripe. A payment names its order in the metadata that the checkout gave it. */
@Service
class Payments {

    record Delivery(JsonNode body) {}

    private final OrderRepository orders;

    Payments(OrderRepository orders) {
        this.orders = orders;
    }

    @EdaListener("webhook.stripe.payment_intent.succeeded")
    @Transactional
    void markPaid(Delivery delivery) {
        JsonNode order = delivery.body().at("/data/object/metadata/order_id");
        if (!order.isMissingNode()) {
            orders.findById(order.asLong()).orElseThrow().markPaid();
        }
    }
}
