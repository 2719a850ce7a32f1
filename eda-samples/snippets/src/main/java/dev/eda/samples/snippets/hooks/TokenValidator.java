package dev.eda.samples.snippets.hooks;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.eda.webhooks.WebhookRequest;
import dev.eda.webhooks.WebhookValidator;
import java.security.MessageDigest;
import java.util.Optional;
import java.util.Set;
import org.springframework.stereotype.Component;

@Component("warehouse-token")
class TokenValidator implements WebhookValidator {

    @Override
    public Optional<Verified> verify(WebhookRequest request, String secret) {
        return request.header("X-Warehouse-Key")
                .filter(key -> MessageDigest.isEqual(key.getBytes(UTF_8), secret.getBytes(UTF_8)))
                .map(key -> Verified.body(request));
    }

    @Override
    public Set<String> credentialHeaders() {
        return Set.of("X-Warehouse-Key");
    }
}
