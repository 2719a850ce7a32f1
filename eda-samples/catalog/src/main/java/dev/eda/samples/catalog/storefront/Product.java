package dev.eda.samples.catalog.storefront;

import java.math.BigDecimal;

record Product(String name, BigDecimal price) {

    Product withPrice(BigDecimal changed) {
        return new Product(name, changed);
    }
}
