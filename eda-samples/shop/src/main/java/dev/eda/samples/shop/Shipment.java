package dev.eda.samples.shop;

import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import org.springframework.data.domain.AbstractAggregateRoot;

@Entity
class Shipment extends AbstractAggregateRoot<Shipment> {

    @Id
    @GeneratedValue(strategy = GenerationType.IDENTITY)
    private long id;

    @SuppressWarnings("unused") // JPA reads it.
    private long orderId;

    protected Shipment() {}

    Shipment(long orderId) {
        this.orderId = orderId;
        registerEvent(new OrderShipped(orderId));
    }
}
