package dev.eda.samples.catalog.storefront;

import dev.eda.samples.catalog.ProductEvent.PriceChanged;
import dev.eda.samples.catalog.ProductEvent.ProductListed;
import dev.eda.samples.catalog.ProductEvent.ProductRetired;
import dev.eda.state.Journal;
import dev.eda.state.Journals;
import dev.eda.state.StateView;
import dev.eda.state.StateViews;
import java.time.Duration;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;

/** Keeps a copy of all products, and how each came to be. */
@SpringBootApplication
public class StorefrontApplication {

    @Bean
    StateView<Product> products(StateViews views) {
        return views.define("products", Product.class)
                .on(ProductListed.class, (none, e) -> new Product(e.name(), e.price()))
                .on(PriceChanged.class, (product, e) -> product == null ? null : product.withPrice(e.price()))
                .removeOn(ProductRetired.class)
                .snapshotEvery(Duration.ofMinutes(5))
                .build();
    }

    @Bean
    Journal productHistory(Journals journals, StateView<Product> products) {
        return journals.define("product-history").of(products).build();
    }
}
