package dev.eda.samples.shop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.eda.DeadLetterEntry;
import dev.eda.DeadLetterFilter;
import dev.eda.DeadLetters;
import dev.eda.test.PublishedEvents;
import dev.eda.test.TestBus;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.transaction.support.TransactionTemplate;

@SpringBootTest
@InMemory
class OrderFlowTest {

    @Autowired
    Orders orders;

    @Autowired
    ShipmentRepository shipments;

    @Autowired
    MailServer mailServer;

    @Autowired
    DeadLetters deadLetters;

    @Autowired
    PublishedEvents events;

    @Autowired
    TestBus bus;

    @AfterEach
    void mendMailServer() {
        mailServer.setUp(true);
    }

    @Test
    void anOrderIsShipped() {
        PurchaseOrder order = orders.place("coffee", 2, "customer@example.com");

        bus.awaitIdle();

        assertThat(events).hasTypes("order.placed", "stock.reserved", "order.shipped");
        assertThat(shipments.countByOrderId(order.id())).isOne();
    }

    @Test
    void anOrderBeyondTheStockIsRejected() {
        PurchaseOrder order = orders.place("grinder", 4, "customer@example.com");

        bus.awaitIdle();

        assertThat(events).contains(new OrderRejected(order.id()));
        assertThat(shipments.countByOrderId(order.id())).isZero();
    }

    @Test
    void anOrderThatRollsBackIsNotShipped(@Autowired TransactionTemplate transaction) {
        long before = shipments.count();

        transaction.executeWithoutResult(status -> {
            orders.place("coffee", 1, "customer@example.com");
            status.setRollbackOnly();
        });
        bus.awaitIdle();

        assertThat(shipments.count()).isEqualTo(before);
    }

    @Test
    void mailOutlastsAShortOutage() {
        mailServer.setUp(false);
        orders.place("tea", 1, "customer@example.com");
        bus.settle();

        mailServer.setUp(true);
        bus.advance(Duration.ofSeconds(1));

        bus.awaitIdle();
    }

    @Test
    void aLongOutageMakesADeadLetter() {
        mailServer.setUp(false);
        orders.place("tea", 1, "customer@example.com");

        bus.advance(Duration.ofMinutes(1));

        assertThat(deadLetters.find(DeadLetterFilter.all()))
                .extracting(DeadLetterEntry::listenerId, DeadLetterEntry::attempts)
                .containsExactly(tuple("mailer.announce", 5));
    }
}
