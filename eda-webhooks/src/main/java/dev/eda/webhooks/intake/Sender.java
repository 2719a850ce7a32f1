package dev.eda.webhooks.intake;

import dev.eda.webhooks.WebhookRequest;
import dev.eda.webhooks.WebhookSecretResolver;
import dev.eda.webhooks.WebhookValidator;
import dev.eda.webhooks.provider.Endpoint;
import dev.eda.webhooks.verify.Digests;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/**
 * Who a delivery has been proven to come from.
 *
 * @param tenant null for the provider's own secrets
 * @param signedContent a digest of what was signed, where repeats of it are to be refused
 */
record Sender(@Nullable String tenant, @Nullable String signedContent) {

    private static final Sender UNVERIFIED = new Sender(null, null);

    static Sender verify(Endpoint endpoint, WebhookRequest request, Instant now) {
        Endpoint.Trust trust = endpoint.trust();
        if (trust == null) {
            return UNVERIFIED;
        }
        Optional<WebhookSecretResolver.Tenant> tenant =
                trust.tenants() == null ? Optional.empty() : trust.tenants().resolve(endpoint.id(), request);
        WebhookValidator.Verified verified =
                tenant.map(WebhookSecretResolver.Tenant::secrets).orElse(trust.secrets()).stream()
                        // Anyone could sign with an empty secret.
                        .filter(StringUtils::hasText)
                        .flatMap(secret -> trust.validator().verify(request, secret.strip()).stream())
                        .findFirst()
                        .orElseThrow(() ->
                                new Refusal(Refusal.Code.SIGNATURE_INVALID, "The signature is missing or wrong."));
        if (verified.signedAt() != null
                && Duration.between(verified.signedAt(), now).abs().compareTo(trust.tolerance()) > 0) {
            throw new Refusal(
                    Refusal.Code.TIMESTAMP_OUT_OF_TOLERANCE,
                    "The signed timestamp is more than " + trust.tolerance().toSeconds()
                            + " s from this server's time.");
        }
        return new Sender(
                tenant.map(WebhookSecretResolver.Tenant::id).orElse(null),
                trust.dedupeSignedContent()
                        ? HexFormat.of().formatHex(Digests.sha256(verified.signedContent()))
                        : null);
    }
}
