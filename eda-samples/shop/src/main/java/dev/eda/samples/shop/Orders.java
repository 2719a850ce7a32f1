package dev.eda.samples.shop;

import dev.eda.EdaListener;
import dev.eda.EventPublisher;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

@Service
class Orders {

    private final OrderRepository orders;
    private final EventPublisher events;

    Orders(OrderRepository orders, EventPublisher events) {
        this.orders = orders;
        this.events = events;
    }

    @Transactional
    PurchaseOrder place(String sku, int quantity, String email) {
        PurchaseOrder order = orders.save(new PurchaseOrder(sku, quantity, email));
        events.publish(new OrderPlaced(order.id(), sku, quantity));
        return order;
    }

    @EdaListener
    @Transactional
    void close(OrderShipped event) {
        orders.findById(event.orderId()).orElseThrow().close(PurchaseOrder.Status.SHIPPED);
    }

    @EdaListener
    @Transactional
    void close(OrderRejected event) {
        orders.findById(event.orderId()).orElseThrow().close(PurchaseOrder.Status.OUT_OF_STOCK);
    }
}
