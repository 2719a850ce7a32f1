package dev.eda.autoconfigure.shop;

import dev.eda.EdaEvent;
import dev.eda.EdaListener;
import dev.eda.EventKey;
import dev.eda.EventPublisher;
import dev.eda.autoconfigure.EdaAutoConfiguration;
import java.util.List;
import java.util.Map;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.AutoConfigurationPackage;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Configuration;

/** An application in a package of its own, which is scanned for events ahead of time. */
@AutoConfigurationPackage
@Configuration(proxyBeanMethods = false)
@ImportAutoConfiguration(EdaAutoConfiguration.class)
public class Shop {

    public record Line(String sku) {}

    public record Basket(List<Line> lines) {}

    @EdaEvent(type = "only.published")
    public record OnlyPublished(int number) {
        @EventKey
        String key() {
            return "n" + number;
        }
    }

    public static void main(String[] arguments) {
        try (ConfigurableApplicationContext context = SpringApplication.run(Shop.class)) {
            context.getBean(EventPublisher.class).publish("d", "basket", Map.of("lines", List.of(Map.of("sku", "a"))));
        }
    }

    @EdaListener("basket")
    void on(List<Basket> batch) {
        System.out.println(batch);
    }
}
