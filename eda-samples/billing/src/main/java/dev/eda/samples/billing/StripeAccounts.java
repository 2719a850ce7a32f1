package dev.eda.samples.billing;

import dev.eda.webhooks.WebhookRequest;
import dev.eda.webhooks.WebhookSecretResolver;
import java.util.List;
import java.util.Optional;
import org.springframework.stereotype.Component;

/** Each business registers {@code /webhooks/stripe?account=NAME} with Stripe, and has a secret of its own. */
@Component
record StripeAccounts(BillingProperties properties) implements WebhookSecretResolver {

    @Override
    public boolean serves(String provider) {
        return provider.equals("stripe");
    }

    @Override
    public Optional<Tenant> resolve(String provider, WebhookRequest request) {
        return request.queryParameter("account")
                .filter(properties.tenants()::containsKey)
                .map(name -> new Tenant(name, List.of(properties.of(name).stripeSecret())));
    }
}
