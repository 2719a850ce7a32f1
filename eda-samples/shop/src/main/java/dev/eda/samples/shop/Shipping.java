package dev.eda.samples.shop;

import dev.eda.EdaListener;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

@Service
class Shipping {

    private final ShipmentRepository shipments;

    Shipping(ShipmentRepository shipments) {
        this.shipments = shipments;
    }

    @EdaListener
    @Transactional
    void ship(StockReserved event) {
        shipments.save(new Shipment(event.orderId()));
    }
}
