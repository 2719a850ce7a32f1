package dev.eda.webhooks.outgoing;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * The bean that manages endpoints, which are the URLs at which your customers receive outgoing webhooks. It exists once
 * {@code eda.webhooks.outgoing.types} is set.
 *
 * <pre>{@code
 * WithSecret created = endpoints.create(WebhookSettings.of("https://crm.example.com/hooks", "invoice.*"));
 * showOnce(created.secret());
 * }</pre>
 *
 * <p>It works for the calling thread's tenant. Outside any tenant, it works for the endpoints that have none. Each
 * change commits by itself, and applies to every event that is published afterwards.
 *
 * <p>A method throws {@link IllegalArgumentException} for an invalid value, or for an id that the tenant doesn't have.
 * You may show that exception's message to the endpoint's owner. Thread-safe.
 */
public interface WebhookEndpoints {
    /**
     * An endpoint that has just been given a secret.
     *
     * @param secret what the receiver needs to check signatures. No method returns it again. For Ed25519, it is the
     *     public key.
     */
    record WithSecret(WebhookEndpoint endpoint, String secret) {
        @Override
        public String toString() {
            return "The secret of the endpoint " + endpoint.id();
        }
    }

    /** Returns the endpoints of this tenant, whatever the calling thread's tenant is. */
    WebhookEndpoints forTenant(String tenant);

    /** Creates an endpoint with a new secret. */
    WithSecret create(WebhookSettings settings);

    /**
     * Creates an endpoint with a secret that its owner already has. For Ed25519, pass the {@code whsk_} private key.
     */
    WebhookEndpoint create(WebhookSettings settings, String secret);

    /** Returns all endpoints, oldest first. */
    List<WebhookEndpoint> list();

    /** Returns the endpoint with this id, if the tenant has one. */
    Optional<WebhookEndpoint> find(String id);

    /**
     * Changes any setting except the signing. Waiting webhooks go to the new URL. Changes to other endpoints wait
     * while the function runs, so it should only compute the new settings.
     */
    WebhookEndpoint change(String id, UnaryOperator<WebhookSettings> change);

    /** Makes a new secret. During the overlap, EDA also signs with the former secrets. */
    WithSecret rotate(String id, Duration overlap);

    /** Makes a new secret, and also signs with the former secrets for a day. */
    default WithSecret rotate(String id) {
        return rotate(id, Duration.ofDays(1));
    }

    /**
     * Stops sending to the endpoint. It gets no new events, and EDA gives up each waiting webhook when its turn comes.
     */
    WebhookEndpoint disable(String id);

    /** Sends new events to the endpoint again. {@link WebhookDeliveries#sendPast} sends those that it has missed. */
    WebhookEndpoint enable(String id);

    /** Deletes the endpoint, and drops its waiting webhooks. */
    void delete(String id);
}
