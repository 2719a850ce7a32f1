package dev.eda.webhooks.outgoing.endpoint;

import dev.eda.webhooks.outgoing.WebhookEndpoint;
import dev.eda.webhooks.outgoing.WebhookSettings;
import dev.eda.webhooks.outgoing.WebhookSigning;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An endpoint's row. As JSON it is part of the stored format.
 *
 * @param credentials encrypted; null for an endpoint in the properties, whose secrets stay there
 */
public record StoredEndpoint(
        String id,
        @Nullable String tenant,
        Instant createdAt,
        Target target,
        @Nullable String credentials,
        @Nullable String publicKey,
        @Nullable Instant failingSince,
        @Nullable String disabledReason) {

    /** The settings that aren't secret. */
    public record Target(
            String url,
            List<String> types,
            List<String> headerNames,
            @Nullable String rate,
            WebhookSigning signing) {
        static Target of(WebhookSettings settings) {
            return new Target(
                    settings.url(),
                    settings.types(),
                    settings.headers().keySet().stream().sorted().toList(),
                    settings.rate(),
                    settings.signing());
        }
    }

    StoredEndpoint with(Target other, @Nullable String encrypted, @Nullable String key) {
        return new StoredEndpoint(
                id,
                tenant,
                createdAt,
                other,
                encrypted,
                key,
                other.url().equals(target.url()) ? failingSince : null,
                disabledReason);
    }

    public StoredEndpoint withState(@Nullable Instant failing, @Nullable String disabled) {
        return new StoredEndpoint(id, tenant, createdAt, target, credentials, publicKey, failing, disabled);
    }

    public WebhookEndpoint view() {
        return new WebhookEndpoint(
                id,
                tenant,
                target.url(),
                target.types(),
                target.headerNames(),
                target.rate(),
                target.signing(),
                publicKey,
                credentials == null,
                createdAt,
                failingSince,
                disabledReason);
    }
}
