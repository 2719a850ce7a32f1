package dev.eda.webhooks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.eda.EdaListener;
import dev.eda.EventEnvelope;
import java.time.Instant;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

/** Webhooks beside the application's own settings and listeners. */
class ApplicationSettingsTests {

    record Delivery(String idempotencyKey, Instant receivedAt, Body body) {}

    record Body(String orderId) {}

    private static TestApp.Builder shop() {
        return TestApp.on(TestApp.Stack.NONE).provider("open", "validator=none", "idempotency-header=X-Id");
    }

    @Test
    void theDeliverysFieldsAreReadUnderAnyNamingStrategy() {
        try (TestApp app = shop().with("spring.jackson.property-naming-strategy=SNAKE_CASE")
                .start()) {
            app.send(TestApp.request(app.url("open"), "{\"order_id\":\"o1\"}", "X-Id", "d1"));

            Delivery delivery = app.ears.heard.get(0).payloadAs(Delivery.class);
            assertThat(delivery.idempotencyKey()).isEqualTo("d1");
            assertThat(delivery.receivedAt()).isEqualTo(app.ears.heard.get(0).timestamp());
            assertThat(delivery.body()).isEqualTo(new Body("o1"));
        }
    }

    @Test
    void aRenamedApplicationStillRecognizesARepeat() {
        String database = "spring.datasource.url=jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1;USER=sa";
        try (TestApp app = shop().with(database).start()) {
            assertThat(app.send(TestApp.request(app.url("open"), "{}", "X-Id", "d1"))
                            .status())
                    .isEqualTo(202);
        }
        try (TestApp app = shop().with(database, "spring.application.name=store", "eda.former-groups=shop")
                .start()) {
            assertThat(app.send(TestApp.request(app.url("open"), "{}", "X-Id", "d1"))
                            .json())
                    .containsEntry("status", "duplicate");
        }
    }

    static class Hooks {
        @EdaListener(value = "webhook.open.paid", destinations = "webhooks.open")
        void right(EventEnvelope event) {}

        @EdaListener("webhook.opn.*")
        void wrong(EventEnvelope event) {}
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void aMisspeltProviderInAListenerIsReported(CapturedOutput output) {
        shop().bean("hooks", Hooks.class, new Hooks()).start().close();

        assertThat(output)
                .containsPattern("hooks.wrong .* Did you mean 'webhook.open.\\*'")
                .doesNotContain("hooks.right");
    }
}
