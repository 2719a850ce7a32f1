package dev.eda.webhooks.intake;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.eda.webhooks.provider.Endpoint;
import dev.eda.webhooks.provider.ReplyStyle;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import tools.jackson.databind.json.JsonMapper;

/** What the sender is answered. */
@SuppressWarnings("ArrayRecordComponent") // Written once, and then dropped.
public record Reply(int status, Map<String, String> headers, byte[] body) {

    private static final String TWIML = "<?xml version=\"1.0\" encoding=\"UTF-8\"?><Response></Response>";

    static final Reply EMPTY = new Reply(200, Map.of(), new byte[0]);

    /** The reply to a delivery whose first new event is given, or to a duplicate. */
    static Reply taken(Endpoint endpoint, WebhookEvent event, boolean duplicate) {
        if (endpoint.reply() == ReplyStyle.EMPTY) {
            return EMPTY;
        }
        if (endpoint.reply() == ReplyStyle.TWIML) {
            return text("text/xml", TWIML);
        }
        Map<String, @Nullable Object> body = new LinkedHashMap<>();
        body.put("status", duplicate ? "duplicate" : "accepted");
        body.put("provider", endpoint.id());
        body.put("idempotencyKey", event.idempotencyKey());
        if (!duplicate) {
            body.put("id", event.envelope().eventId());
            body.put("eventType", event.envelope().eventType());
            body.put("destination", event.envelope().destination());
        }
        return json(duplicate || endpoint.reply() == ReplyStyle.OK ? 200 : 202, body);
    }

    /** Answers a request for a provider that isn't configured. */
    static Reply noSuchProvider(String id) {
        return problem(
                SafeText.of(id),
                new Refusal(Refusal.Code.PROVIDER_NOT_FOUND, "No such webhook provider is configured."));
    }

    /** RFC 9457's shape, whatever the sender says that it accepts. */
    static Reply problem(String provider, Refusal refusal) {
        HttpStatus status = refusal.code().status;
        Map<String, @Nullable Object> body = new LinkedHashMap<>();
        body.put("type", "about:blank");
        body.put("title", status.getReasonPhrase());
        body.put("status", status.value());
        body.put("detail", refusal.getMessage());
        body.put("code", "WEBHOOK_" + refusal.code());
        body.put("provider", provider);
        Map<String, String> headers =
                new HashMap<>(Map.of(HttpHeaders.CONTENT_TYPE, MediaType.APPLICATION_PROBLEM_JSON_VALUE));
        if (status == HttpStatus.METHOD_NOT_ALLOWED) {
            headers.put(HttpHeaders.ALLOW, "POST");
        }
        return new Reply(status.value(), headers, JsonMapper.shared().writeValueAsBytes(body));
    }

    static Reply json(int status, Map<String, ?> body) {
        return new Reply(
                status,
                Map.of(HttpHeaders.CONTENT_TYPE, MediaType.APPLICATION_JSON_VALUE),
                JsonMapper.shared().writeValueAsBytes(body));
    }

    /** It may echo the sender's text, which no browser may take for markup. */
    static Reply text(String type, String text) {
        return new Reply(
                200,
                Map.of(HttpHeaders.CONTENT_TYPE, type + ";charset=UTF-8", "X-Content-Type-Options", "nosniff"),
                text.getBytes(UTF_8));
    }
}
