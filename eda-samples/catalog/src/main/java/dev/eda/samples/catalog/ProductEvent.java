package dev.eda.samples.catalog;

import dev.eda.EdaEvent;
import dev.eda.EventKey;
import java.math.BigDecimal;

/** What the two applications share. */
public sealed interface ProductEvent {

    @EdaEvent(type = "product.listed", destination = "products")
    record ProductListed(@EventKey String id, String name, BigDecimal price) implements ProductEvent {}

    @EdaEvent(type = "product.price-changed", destination = "products")
    record PriceChanged(@EventKey String id, BigDecimal price) implements ProductEvent {}

    @EdaEvent(type = "product.retired", destination = "products")
    record ProductRetired(@EventKey String id) implements ProductEvent {}
}
