package dev.eda.webhooks.outgoing;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A URL that receives outgoing webhooks, as {@link WebhookEndpoints} returns it. You may show it to its owner, since it
 * has neither the secrets nor the values of the headers.
 *
 * @param url where its webhooks are posted. It may hold a token, so keep it out of logs. It is {@code host/<unknown>} if
 *     this instance lacks the endpoint's properties, or can't decrypt the URL.
 * @param publicKey the {@code whpk_} key that verifies its requests, if EDA has made an Ed25519 key for it
 * @param configured whether it comes from the application's properties
 * @param failingSince the time since which every request has failed, or null
 * @param disabledReason why the endpoint is disabled, or null while it is enabled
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

    /** Leaves out the URL, which may hold a credential. */
    @Override
    public String toString() {
        return "WebhookEndpoint " + id + " for " + types;
    }
}
