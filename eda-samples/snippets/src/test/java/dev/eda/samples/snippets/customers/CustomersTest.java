package dev.eda.samples.snippets.customers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.eda.EventEnvelope;
import dev.eda.EventPublisher;
import dev.eda.test.TestBus;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;

@SpringBootTest(properties = "eda.master-key=dGhpcyBrZXkgaXMgb25seSBmb3IgdGVzdHMgLi4uLi4=")
class CustomersTest {

    @Autowired
    EventPublisher events;

    @Autowired
    Accounts accounts;

    @Autowired
    Receipts receipts;

    @Autowired
    TestBus bus;

    @Test
    void aReceiptThatWasStillWaitingGoesToNobodyOnceTheAccountIsClosed() {
        for (String customer : List.of("7", "8")) {
            events.publish(EventEnvelope.builder("receipts", "receipt.requested")
                    .payload(new ReceiptRequested("order-" + customer, customer, customer + "@example.com"))
                    .deliverAt(Instant.now().plus(Duration.ofHours(1)))
                    .build());
        }

        accounts.close("7");
        bus.advance(Duration.ofHours(2));

        assertThat(receipts.sent).containsExactly("Receipt for order-8 to 8@example.com");
    }
}
