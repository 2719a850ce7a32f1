package dev.eda.samples.snippets.hooks;

import dev.eda.webhooks.WebhookRequest;
import dev.eda.webhooks.WebhookSecretResolver;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.stereotype.Component;

/** Each account registers {@code /webhooks/stripe?account=NAME} with Stripe, and gets a secret of its own. */
@Component
class AccountSecrets implements WebhookSecretResolver {

    final Map<String, List<String>> secrets = new ConcurrentHashMap<>();

    @Override
    public boolean serves(String provider) {
        return provider.equals("stripe");
    }

    @Override
    public Optional<Tenant> resolve(String provider, WebhookRequest request) {
        return request.queryParameter("account").map(name -> new Tenant(name, secrets.getOrDefault(name, List.of())));
    }
}
