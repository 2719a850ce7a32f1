package dev.eda.samples.catalog.products;

import dev.eda.EventPublisher;
import dev.eda.samples.catalog.ProductEvent.PriceChanged;
import dev.eda.samples.catalog.ProductEvent.ProductListed;
import dev.eda.samples.catalog.ProductEvent.ProductRetired;
import java.math.BigDecimal;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.util.Assert;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

/** Publishes each change to a product. */
@SpringBootApplication
@RestController
@RequestMapping("/products/{id}")
public class ProductsApplication {

    record Listing(String name, BigDecimal price) {
        Listing {
            Assert.isTrue(name != null && price != null, "A product needs a name and a price");
        }
    }

    private final EventPublisher events;

    ProductsApplication(EventPublisher events) {
        this.events = events;
    }

    @PutMapping
    void list(@PathVariable String id, @RequestBody Listing listing) {
        events.publish(new ProductListed(id, listing.name(), listing.price()));
    }

    @PutMapping("/price")
    void reprice(@PathVariable String id, @RequestBody BigDecimal price) {
        events.publish(new PriceChanged(id, price));
    }

    @DeleteMapping
    void retire(@PathVariable String id) {
        events.publish(new ProductRetired(id));
    }
}
