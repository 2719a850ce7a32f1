package dev.eda.webhooks;

import java.util.List;
import java.util.Optional;

/** A bean that finds a delivery's tenant and that tenant's secrets. It is called by many request threads at once. */
public interface WebhookSecretResolver {

    /** Whether it serves this provider, which then needs no configured secret. Asked once, at start-up. */
    boolean serves(String provider);

    /**
     * Looks the tenant up from the request, which isn't verified yet: by a query parameter, the host or a header.
     * Returning nothing falls back on the provider's configured secrets. An exception answers 503.
     */
    Optional<Tenant> resolve(String provider, WebhookRequest request);

    /**
     * Whose delivery it is. Each tenant's ids are deduplicated apart from the others'.
     *
     * @param id goes onto the event, as the payload's {@code tenant} and the header {@code x-webhook-tenant}
     */
    record Tenant(String id, List<String> secrets) {

        @Override
        public String toString() {
            return "Tenant " + id;
        }
    }
}
