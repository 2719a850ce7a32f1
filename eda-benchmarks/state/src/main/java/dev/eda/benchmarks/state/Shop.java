package dev.eda.benchmarks.state;

import dev.eda.EdaEvent;
import dev.eda.EventKey;
import dev.eda.EventPublisher;
import dev.eda.state.StateViews;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;

/** An application whose destination keeps everything. */
final class Shop implements AutoCloseable {

    @EnableAutoConfiguration
    static class Root {}

    @EdaEvent(type = "product.priced", destination = "products")
    record Priced(@EventKey String id, long cents, String note) {}

    record Product(long cents, String note) {}

    final ConfigurableApplicationContext context;

    /** Without a URL it has no database, and is on Kafka. */
    Shop(@Nullable String url, String... properties) {
        context = new SpringApplicationBuilder(Root.class)
                .properties(
                        "spring.application.name=benchmark",
                        "spring.main.banner-mode=off",
                        "logging.level.root=warn",
                        "eda.destinations.products.retention=forever",
                        "eda.destinations.products.partitions=8")
                .properties(
                        url == null
                                ? Map.of(
                                        "eda.provider",
                                        "kafka",
                                        "spring.autoconfigure.exclude",
                                        DataSourceAutoConfiguration.class.getName())
                                : Map.of("eda.provider", "database", "spring.datasource.url", url))
                .properties(properties)
                .run();
    }

    /** 200 bytes of JSON, over a tenth as many products as there are events. */
    static Priced event(int n, int of) {
        return new Priced("product-" + n * 7919L % (of / 10), n, "n".repeat(150));
    }

    void publish(int count) {
        for (int from = 0; from < count; from += 1_000) {
            context.getBean(EventPublisher.class)
                    .publishAll(IntStream.range(from, Math.min(count, from + 1_000))
                            .mapToObj(n -> event(n, count))
                            .toList());
        }
    }

    StateViews.Builder<Product> view() {
        return context.getBean(StateViews.class)
                .define("products", Product.class)
                .on(Priced.class, (before, e) -> new Product(e.cents(), e.note()));
    }

    @Override
    public void close() {
        context.close();
    }
}
