package dev.eda.samples.shop;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;

@Entity
class StockItem {

    @Id
    private String sku;

    private int available;

    @SuppressWarnings("NullAway.Init") // JPA fills the fields.
    protected StockItem() {}

    String sku() {
        return sku;
    }

    int available() {
        return available;
    }
}
