package dev.eda.webhooks.outgoing;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An endpoint as it may be shown to its owner, with neither secrets nor the values of its headers.
 *
 * @param publicKey the {@code whpk_} key that verifies its requests, if EDA has made an Ed25519 key for it
 * @param configured whether it comes from the application's properties
 * @param failingSince since when no request has succeeded, or null
 * @param disabledReason null while it is enabled
 */
public record WebhookEndpoint(
        String id,
        @Nullable String tenant,
        String url,
        List<String> types,
        List<String> headerNames,
        @Nullable String rate,
        WebhookSigning signing,
        @Nullable String publicKey,
        boolean configured,
        Instant createdAt,
        @Nullable Instant failingSince,
        @Nullable String disabledReason) {

    public boolean enabled() {
        return disabledReason == null;
    }
}
