package dev.eda.webhooks.outgoing;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * The endpoints of the calling thread's tenant, or those without a tenant if it has none. Each change commits by
 * itself, and applies to every event that is published afterwards. A bad value, or an id that this tenant doesn't have,
 * throws {@link IllegalArgumentException} with a message that may be shown to the endpoint's owner. Thread-safe.
 */
public interface WebhookEndpoints {
    /**
     * An endpoint that has just been given a secret.
     *
     * @param secret what its receiver verifies with. It is never shown again. For Ed25519 it is the public key.
     */
    record WithSecret(WebhookEndpoint endpoint, String secret) {
        @Override
        public String toString() {
            return "The secret of the endpoint " + endpoint.id();
        }
    }

    /** The endpoints of this tenant, whichever the thread has. */
    WebhookEndpoints forTenant(String tenant);

    /** Creates an endpoint with a new secret. */
    WithSecret create(WebhookSettings settings);

    /** The same with a secret that exists, such as one from another sender. For Ed25519 it is the {@code whsk_} key. */
    WebhookEndpoint create(WebhookSettings settings, String secret);

    /** Oldest first. */
    List<WebhookEndpoint> list();

    Optional<WebhookEndpoint> find(String id);

    /** Changes any setting but the signing. Deliveries that wait go to the new URL. */
    WebhookEndpoint change(String id, UnaryOperator<WebhookSettings> change);

    /** Makes a new secret. Requests are also signed with the former ones for this long. */
    WithSecret rotate(String id, Duration overlap);

    /** The same with an overlap of a day. */
    default WithSecret rotate(String id) {
        return rotate(id, Duration.ofDays(1));
    }

    /** The endpoint gets no new events, and each delivery that waits is given up when its turn comes. */
    WebhookEndpoint disable(String id);

    WebhookEndpoint enable(String id);

    /** Deletes the endpoint, and drops the deliveries that wait. */
    void delete(String id);
}
