package dev.eda.webhooks.outgoing.send;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.eda.webhooks.WebhookRequest;
import dev.eda.webhooks.outgoing.WebhookSigning;
import dev.eda.webhooks.outgoing.endpoint.Credentials;
import dev.eda.webhooks.outgoing.endpoint.Endpoint;
import dev.eda.webhooks.outgoing.log.Webhook;
import dev.eda.webhooks.verify.Content;
import dev.eda.webhooks.verify.Encoding;
import dev.eda.webhooks.verify.Layout;
import dev.eda.webhooks.verify.Scheme;
import dev.eda.webhooks.verify.SharedSecret;
import dev.eda.webhooks.verify.StandardWebhooks;
import java.security.GeneralSecurityException;
import java.time.Instant;
import java.util.List;
import org.springframework.http.HttpHeaders;
import org.springframework.web.util.UriUtils;

/** Makes an attempt's signed request. It has these headers and the endpoint's own, and none of the event's. */
final class Requests {
    private static final Scheme FIREFLY = Scheme.of(
            Layout.of("sha256=", "X-Firefly-Signature").timestampIn("X-Firefly-Timestamp"),
            Content.Prefixed.timestamp("", "."),
            SharedSecret.hmac("HmacSHA256"),
            Encoding.HEX);

    private Requests() {}

    static WebhookRequest of(Endpoint endpoint, Webhook webhook, byte[] body, Instant now, Instant signedAt)
            throws GeneralSecurityException {
        Credentials credentials = endpoint.credentials();
        HttpHeaders headers = new HttpHeaders();
        headers.set(HttpHeaders.USER_AGENT, "EDA-Webhooks");
        headers.set(HttpHeaders.CONTENT_TYPE, "application/json");
        credentials.headers().forEach(headers::set);
        WebhookRequest request = new WebhookRequest(credentials.url(), headers, body);
        List<String> secrets = credentials.secretsAt(now);
        WebhookSigning signing = endpoint.stored().target().signing();
        if (signing != WebhookSigning.FIREFLY) {
            headers.set(StandardWebhooks.ID_HEADERS.get(0), webhook.id());
            return (signing == WebhookSigning.HMAC ? StandardWebhooks.HMAC : StandardWebhooks.ED25519)
                    .sign(request, secrets, signedAt);
        }
        headers.set("X-Firefly-Delivery", webhook.id());
        headers.set("X-Firefly-Event", UriUtils.encodePath(webhook.eventType(), UTF_8));
        headers.set("X-Firefly-Event-Id", UriUtils.encodePath(webhook.eventId(), UTF_8));
        // This header has room for one signature, and the receiver is surest to have the oldest secret.
        return FIREFLY.sign(request, List.of(secrets.get(secrets.size() - 1)), signedAt);
    }
}
