package dev.eda.samples.catalog;

import dev.eda.samples.catalog.products.ProductsApplication;
import dev.eda.samples.catalog.storefront.StorefrontApplication;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;

/** Starts one of the two applications, so that one jar does for both. */
public final class Catalog {

    private Catalog() {}

    public static void main(String[] arguments) {
        // H2 would otherwise serve the database on every interface.
        System.setProperty("h2.bindAddress", "127.0.0.1");
        start(arguments);
    }

    static ConfigurableApplicationContext start(String... arguments) {
        String name = arguments.length == 0 ? "" : arguments[0];
        Class<?> application = switch (name) {
            case "products" -> ProductsApplication.class;
            case "storefront" -> StorefrontApplication.class;
            default -> throw new IllegalArgumentException("Name the application to start: products or storefront");
        };
        return new SpringApplicationBuilder(application).profiles(name).run(arguments);
    }
}
