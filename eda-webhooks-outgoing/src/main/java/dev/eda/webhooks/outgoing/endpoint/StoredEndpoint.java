package dev.eda.webhooks.outgoing.endpoint;

import dev.eda.Digest;
import dev.eda.webhooks.outgoing.WebhookEndpoint;
import dev.eda.webhooks.outgoing.WebhookSettings;
import dev.eda.webhooks.outgoing.WebhookSigning;
import java.net.URI;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An endpoint's row. As JSON it is part of the stored format.
 *
 * @param credentials encrypted; null for an endpoint in the properties, whose URL, secrets and headers stay there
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

    /**
     * The settings that aren't secret.
     *
     * @param urlDigest shows whether the URL has changed, also to an instance that can't read it
     */
    public record Target(
            String host,
            String urlDigest,
            List<String> types,
            List<String> headerNames,
            @Nullable String rate,
            WebhookSigning signing) {
        static Target of(WebhookSettings settings) {
            return new Target(
                    URI.create(settings.url()).getHost(),
                    Digest.of(settings.url()),
                    settings.types(),
                    settings.headers().keySet().stream().sorted().toList(),
                    settings.rate(),
                    settings.signing());
        }

        public boolean hasSameUrl(Target other) {
            return urlDigest.equals(other.urlDigest);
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
                other.hasSameUrl(target) ? failingSince : null,
                disabledReason);
    }

    public StoredEndpoint withState(@Nullable Instant failing, @Nullable String disabled) {
        return new StoredEndpoint(id, tenant, createdAt, target, credentials, publicKey, failing, disabled);
    }

    WebhookEndpoint view(String url) {
        return new WebhookEndpoint(
                id,
                tenant,
                url,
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
