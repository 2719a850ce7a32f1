package dev.eda.webhooks.outgoing;

/** How an endpoint's requests are signed. */
public enum WebhookSigning {
    /** Standard Webhooks' {@code v1}, with a secret that both sides have. */
    HMAC,

    /** Standard Webhooks' {@code v1a}. The receiver needs only the public key. */
    ED25519,

    /** The headers of Firefly's callbacks, such as {@code X-Firefly-Signature}. */
    FIREFLY
}
