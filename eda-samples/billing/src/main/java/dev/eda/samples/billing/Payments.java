package dev.eda.samples.billing;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.eda.EdaListener;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.springframework.stereotype.Component;
import org.springframework.transaction.annotation.Transactional;

@Component
class Payments {

    record Delivery(StripeEvent body) {}

    record StripeEvent(Data data) {}

    record Data(PaymentIntent object) {}

    record PaymentIntent(@JsonProperty("amount_received") long cents, Map<String, String> metadata) {}

    private final InvoiceRepository invoices;
    private final Dunning dunning;

    Payments(InvoiceRepository invoices, Dunning dunning) {
        this.invoices = invoices;
        this.dunning = dunning;
    }

    /** It runs in the tenant whose secret signed the webhook, so no business can settle another's invoice. */
    @EdaListener("webhook.stripe.payment_intent.succeeded")
    @Transactional
    void settle(Delivery delivery) {
        PaymentIntent payment = delivery.body().data().object();
        Optional.ofNullable(payment.metadata().get("invoice_id"))
                .flatMap(id -> invoices.findLockedById(UUID.fromString(id)))
                .filter(invoice -> payment.cents() >= invoice.cents)
                .ifPresent(invoice -> {
                    invoice.paid = true;
                    dunning.stop(invoice.id);
                });
    }
}
