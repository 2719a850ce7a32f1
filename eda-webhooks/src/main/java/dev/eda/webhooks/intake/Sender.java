package dev.eda.webhooks.intake;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.eda.webhooks.WebhookRequest;
import dev.eda.webhooks.WebhookSecretResolver;
import dev.eda.webhooks.WebhookValidator;
import dev.eda.webhooks.provider.Endpoint;
import dev.eda.webhooks.verify.Sha256;
import java.security.MessageDigest;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/**
 * Who a delivery has been proven to come from.
 *
 * @param tenant null for the provider's own secrets
 * @param secrets those with which it may have signed
 * @param signedContent a digest of what was signed, where repeats of it are to be refused
 */
record Sender(
        @Nullable String tenant,
        List<String> secrets,
        @Nullable String signedContent) {

    private static final Sender UNVERIFIED = new Sender(null, List.of(), null);

    /**
     * Checks the signature, or refuses the delivery.
     *
     * @param compressed the body as it was sent, if the request has it inflated
     */
    static Sender verify(Endpoint endpoint, WebhookRequest request, byte @Nullable [] compressed, Instant now) {
        Endpoint.Trust trust = endpoint.trust();
        if (trust == null) {
            return UNVERIFIED;
        }
        Optional<WebhookSecretResolver.Tenant> tenant =
                trust.tenants() == null ? Optional.empty() : trust.tenants().resolve(endpoint.id(), request);
        List<String> secrets = tenant.map(WebhookSecretResolver.Tenant::secrets).orElse(trust.secrets()).stream()
                // Anyone could sign with an empty secret.
                .filter(StringUtils::hasText)
                .map(String::strip)
                .toList();
        // Some senders sign before they compress, and others after. Either signature determines the content.
        List<WebhookRequest> forms = compressed == null
                ? List.of(request)
                : List.of(request, new WebhookRequest(request.url(), request.headers(), compressed));
        WebhookValidator.Verified verified = forms.stream()
                .flatMap(form -> secrets.stream().flatMap(secret -> trust.validator().verify(form, secret).stream()))
                .findFirst()
                .orElseThrow(() -> new Refusal(Refusal.Code.SIGNATURE_INVALID, "The signature is missing or wrong."));
        if (verified.signedAt() != null
                && Duration.between(verified.signedAt(), now).abs().compareTo(trust.tolerance()) > 0) {
            throw new Refusal(
                    Refusal.Code.TIMESTAMP_OUT_OF_TOLERANCE,
                    "The signed timestamp is more than " + trust.tolerance().toSeconds()
                            + " s from this server's time.");
        }
        return new Sender(
                tenant.map(WebhookSecretResolver.Tenant::id).orElse(null),
                secrets,
                trust.dedupeSignedContent() ? HexFormat.of().formatHex(Sha256.of(verified.signedContent())) : null);
    }

    /** A validator bean may compare a header with the secret, and not name it among its credential headers. */
    boolean hasSecret(String text) {
        byte[] given = text.strip().getBytes(UTF_8);
        return secrets.stream().anyMatch(secret -> MessageDigest.isEqual(given, secret.getBytes(UTF_8)));
    }

    @Override
    public String toString() {
        return "Sender for tenant " + tenant;
    }
}
