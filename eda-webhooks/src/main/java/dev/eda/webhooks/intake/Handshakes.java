package dev.eda.webhooks.intake;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.eda.webhooks.WebhookRequest;
import dev.eda.webhooks.provider.Endpoint;
import dev.eda.webhooks.provider.Trait;
import java.security.MessageDigest;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The requests by which providers check an endpoint. They are answered, and publish nothing. */
final class Handshakes {

    static final List<String> FIELDS = List.of("type", "challenge");

    private Handshakes() {}

    /** Those that carry no signature. */
    static Optional<Reply> unsigned(Endpoint endpoint, String method, WebhookRequest request) {
        if (endpoint.traits().contains(Trait.HUB_HANDSHAKE) && method.equals("GET")) {
            return Optional.of(hub(requireNonNull(endpoint.trust()).verifyToken(), request));
        }
        boolean sslCheck = endpoint.traits().contains(Trait.SLACK_HANDSHAKE)
                && request.form()
                        .filter(fields -> "1".equals(fields.getFirst("ssl_check")))
                        .isPresent();
        return sslCheck ? Optional.of(Reply.EMPTY) : Optional.empty();
    }

    static Optional<Reply> signed(Endpoint endpoint, JsonCopier.Body body) {
        return endpoint.traits().contains(Trait.SLACK_HANDSHAKE)
                        && "url_verification".equals(body.values().get("type"))
                ? Optional.of(Reply.json(200, Map.of("challenge", body.values().getOrDefault("challenge", ""))))
                : Optional.empty();
    }

    private static Reply hub(@Nullable String token, WebhookRequest request) {
        byte[] given = request.queryParameter("hub.verify_token").orElse("").getBytes(UTF_8);
        if (token == null
                || !MessageDigest.isEqual(given, token.getBytes(UTF_8))
                || request.queryParameter("hub.mode")
                        .filter("subscribe"::equals)
                        .isEmpty()) {
            throw new Refusal(
                    Refusal.Code.VERIFY_TOKEN_INVALID, "This isn't a subscription with the provider's verify-token.");
        }
        return Reply.text("text/plain", request.queryParameter("hub.challenge").orElse(""));
    }
}
