package dev.eda.samples.shop;

import dev.eda.EdaListener;
import dev.eda.EventPublisher;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

@Service
class Stock {

    private final StockRepository items;
    private final EventPublisher events;

    Stock(StockRepository items, EventPublisher events) {
        this.items = items;
        this.events = events;
    }

    @EdaListener
    @Transactional
    void reserve(OrderPlaced order) {
        boolean taken = items.take(order.sku(), order.quantity()) == 1;
        events.publish(taken ? new StockReserved(order.orderId()) : new OrderRejected(order.orderId()));
    }
}
