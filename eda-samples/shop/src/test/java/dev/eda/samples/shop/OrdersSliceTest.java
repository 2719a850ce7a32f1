package dev.eda.samples.shop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.eda.test.PublishedEvents;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.data.jpa.test.autoconfigure.DataJpaTest;
import org.springframework.context.annotation.Import;

@DataJpaTest
@Import(Orders.class)
class OrdersSliceTest {

    @Test
    void placingAnOrderPublishesIt(@Autowired Orders orders, @Autowired PublishedEvents events) {
        PurchaseOrder order = orders.place("coffee", 2, "customer@example.com");

        assertThat(events).contains(new OrderPlaced(order.id(), "coffee", 2));
    }
}
