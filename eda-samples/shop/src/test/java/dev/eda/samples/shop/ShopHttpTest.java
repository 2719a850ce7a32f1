package dev.eda.samples.shop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.eda.test.PublishedEvents;
import dev.eda.test.TestBus;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.web.server.LocalServerPort;
import org.springframework.web.client.HttpClientErrorException;

@SpringBootTest(webEnvironment = SpringBootTest.WebEnvironment.RANDOM_PORT)
@InMemory
class ShopHttpTest {

    private final ShopClient shop;
    private final TestBus bus;

    ShopHttpTest(@LocalServerPort int port, @Autowired TestBus bus) {
        this.shop = new ShopClient(port);
        this.bus = bus;
    }

    @Test
    void ordersShipWhileStockLasts() {
        long first = shop.place("grinder", 2);
        bus.awaitIdle();
        long second = shop.place("grinder", 2);
        bus.awaitIdle();

        assertThat(shop.statusOf(first)).isEqualTo("SHIPPED");
        assertThat(shop.statusOf(second)).isEqualTo("OUT_OF_STOCK");
        assertThat(shop.get("/stock").get("grinder").asInt()).isOne();
    }

    @Test
    void aDeadLetterIsListedAndReplayed(@Autowired PublishedEvents events) {
        shop.put("/admin/mail-server?up=false");
        long order = shop.place("coffee", 1);
        bus.advance(Duration.ofMinutes(1));

        assertThat(shop.statusOf(order)).isEqualTo("SHIPPED");
        assertThat(shop.get("/admin/dead-letters").at("/0/payload/orderId").asLong())
                .isEqualTo(order);

        shop.put("/admin/mail-server?up=true");
        assertThat(shop.post("/admin/dead-letters/replay", Map.of())
                        .get("replayed")
                        .asInt())
                .isOne();
        bus.awaitIdle();

        assertThat(shop.get("/admin/dead-letters").size()).isZero();
        assertThat(events).ofType(OrderShipped.class).hasSize(1);
    }

    @ParameterizedTest
    @CsvSource({"cocoa, 1, customer@example.com, sku", "tea, 0, customer@example.com, quantity", "tea, 1, nobody, email"
    })
    void aBadOrderIsRefused(String sku, int quantity, String email, String field, @Autowired PublishedEvents events) {
        assertThatThrownBy(() -> shop.post("/orders", Map.of("sku", sku, "quantity", quantity, "email", email)))
                .isInstanceOf(HttpClientErrorException.BadRequest.class)
                .hasMessageContaining(field + " must be");
        assertThat(events).isEmpty();
    }
}
