package dev.eda.samples.shop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.eda.test.PublishedEvents;
import dev.eda.test.TestBus;
import dev.eda.webhooks.WebhookRequest;
import dev.eda.webhooks.test.WebhookSigner;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.web.server.LocalServerPort;
import org.springframework.context.ApplicationContext;

@SpringBootTest(webEnvironment = SpringBootTest.WebEnvironment.RANDOM_PORT)
@InMemory
class PaymentTest {

    private final ShopClient shop;
    private final String url;
    private final TestBus bus;
    private final ApplicationContext context;

    PaymentTest(@LocalServerPort int port, @Autowired TestBus bus, ApplicationContext context) {
        this.shop = new ShopClient(port);
        this.url = "http://127.0.0.1:" + port + "/webhooks/stripe";
        this.bus = bus;
        this.context = context;
    }

    @Test
    void aSignedPaymentMarksItsOrderPaid() {
        long order = shop.place("coffee", 1);
        WebhookRequest payment = WebhookSigner.of(context, "stripe").sign(url, paymentFor(order));

        assertThat(shop.deliver(payment)).isEqualTo(202);
        assertThat(shop.deliver(payment)).isEqualTo(200);
        bus.awaitIdle();

        assertThat(isPaid(order)).isTrue();
        assertThat(shop.statusOf(order)).isEqualTo("SHIPPED");
    }

    @Test
    void aForgedPaymentIsRefused() {
        long order = shop.place("coffee", 1);
        WebhookSigner forger = WebhookSigner.of(context, "stripe").secret("whsec_guessed");

        assertThat(shop.deliver(forger.sign(url, paymentFor(order)))).isEqualTo(401);
        bus.awaitIdle();

        assertThat(isPaid(order)).isFalse();
    }

    @Test
    void aPaymentForSomethingElseIsIgnored(@Autowired PublishedEvents events) {
        String body = "{\"id\":\"evt_other\",\"type\":\"payment_intent.succeeded\",\"data\":{\"object\":{}}}";

        assertThat(shop.deliver(WebhookSigner.of(context, "stripe").sign(url, body)))
                .isEqualTo(202);
        bus.awaitIdle();

        assertThat(events).hasTypes("webhook.stripe.payment_intent.succeeded");
    }

    private boolean isPaid(long order) {
        return shop.get("/orders/" + order).get("paid").asBoolean();
    }

    private static String paymentFor(long order) {
        return """
                {"id":"evt_%d","type":"payment_intent.succeeded","data":{"object":{"metadata":{"order_id":"%d"}}}}
                """.formatted(order, order);
    }
}
