package dev.eda.state;

import dev.eda.EdaEvent;
import dev.eda.EventKey;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

/** The events and entities of the tests. */
final class Catalog {

    static final String PRODUCTS = "products";

    @EdaEvent(type = "product.listed", destination = PRODUCTS, aliases = "product.added")
    record Listed(@EventKey String id, String name) {}

    @EdaEvent(type = "product.priced", destination = PRODUCTS)
    record Priced(@EventKey String id, long cents) {}

    @EdaEvent(type = "product.retired", destination = PRODUCTS)
    record Retired(@EventKey String id) {}

    @EdaEvent(type = "product.viewed", destination = "visits")
    record Viewed(@EventKey String id) {}

    record Product(String name, long cents) {}

    private Catalog() {}

    static StateViews.Builder<Product> products(StateViews views) {
        return views.define("products", Product.class)
                .on(Listed.class, (product, e) -> new Product(e.name(), product == null ? 0 : product.cents()))
                .on(Priced.class, (product, e) -> new Product(product == null ? null : product.name(), e.cents()))
                .removeOn(Retired.class);
    }

    /** Counts each product's visits, and all calls of its fold. */
    static StateViews.Builder<Long> visits(StateViews views, AtomicLong folds) {
        return views.define("visits", Long.class).on(Viewed.class, (count, e) -> {
            folds.incrementAndGet();
            return count == null ? 1 : count + 1;
        });
    }

    static List<Viewed> views(int count, int products) {
        return IntStream.range(0, count)
                .mapToObj(n -> new Viewed("p" + n % products))
                .toList();
    }
}
