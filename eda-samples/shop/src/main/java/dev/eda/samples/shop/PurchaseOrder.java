package dev.eda.samples.shop;

import jakarta.persistence.Entity;
import jakarta.persistence.EnumType;
import jakarta.persistence.Enumerated;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import org.hibernate.annotations.DynamicUpdate;

@Entity
@DynamicUpdate // Payment and shipping can come at once, and neither may write the other's column back.
class PurchaseOrder {

    enum Status {
        PLACED,
        SHIPPED,
        OUT_OF_STOCK
    }

    @Id
    @GeneratedValue(strategy = GenerationType.IDENTITY)
    private long id;

    private String sku;
    private int quantity;
    private String email;
    private boolean paid;

    @Enumerated(EnumType.STRING)
    private Status status = Status.PLACED;

    @SuppressWarnings("NullAway.Init") // JPA fills the fields.
    protected PurchaseOrder() {}

    PurchaseOrder(String sku, int quantity, String email) {
        this.sku = sku;
        this.quantity = quantity;
        this.email = email;
    }

    long id() {
        return id;
    }

    String sku() {
        return sku;
    }

    int quantity() {
        return quantity;
    }

    String email() {
        return email;
    }

    Status status() {
        return status;
    }

    boolean paid() {
        return paid;
    }

    void markPaid() {
        paid = true;
    }

    void close(Status outcome) {
        status = outcome;
    }
}
