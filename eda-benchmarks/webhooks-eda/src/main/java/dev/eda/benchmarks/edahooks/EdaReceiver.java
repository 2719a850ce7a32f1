package dev.eda.benchmarks.edahooks;

import dev.eda.EdaListener;
import dev.eda.benchmarks.webhooks.Deliveries;
import dev.eda.benchmarks.webhooks.Handled;
import dev.eda.benchmarks.workload.Jvm;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.annotation.Import;

/** EDA at its defaults: on the database if there is one, and else on {@code memory}. */
@EnableAutoConfiguration
@Import(Handled.class)
public final class EdaReceiver {

    record Delivery(Deliveries.StripeEvent body) {}

    private final Handled handled;

    EdaReceiver(Handled handled) {
        this.handled = handled;
    }

    public static void main(String[] arguments) {
        Jvm.endWithParent();
        new SpringApplicationBuilder(EdaReceiver.class)
                .properties(
                        "eda.webhooks.enabled=true",
                        "eda.webhooks.providers.stripe.validator=stripe",
                        "eda.webhooks.providers.stripe.secret=" + Deliveries.SECRET)
                .run(arguments);
    }

    @EdaListener("webhook.stripe.payment_intent.succeeded")
    void on(Delivery delivery) {
        handled.add(delivery.body());
    }
}
