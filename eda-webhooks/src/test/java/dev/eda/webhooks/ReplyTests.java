package dev.eda.webhooks;

import static dev.eda.webhooks.Senders.WHSEC;
import static dev.eda.webhooks.TestApp.FORM;
import static dev.eda.webhooks.TestApp.newId;
import static dev.eda.webhooks.TestApp.part;
import static dev.eda.webhooks.TestApp.request;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.eda.EventEnvelope;
import dev.eda.webhooks.TestApp.Answer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.system.CapturedOutput;

class ReplyTests extends OnBothStacks {

    @Test
    void anAcceptedDeliveryIsDescribedInTheReplyAndTheEvent() {
        String key = newId();
        Instant before = Instant.now().minusMillis(1);
        Answer answer = app.deliver("hmac", "{\"type\":\"paid\",\"n\":1}", "X-Idempotency-Key", key, "X-Trace", "t1");

        EventEnvelope event = app.event();
        assertThat(answer.status()).isEqualTo(202);
        assertThat(answer.type()).isEqualTo("application/json");
        assertThat(answer.json())
                .isEqualTo(Map.of(
                        "status",
                        "accepted",
                        "id",
                        event.eventId(),
                        "provider",
                        "hmac",
                        "eventType",
                        "webhook.hmac.paid",
                        "destination",
                        "webhooks.hmac",
                        "idempotencyKey",
                        key));
        assertThat(event.eventType()).isEqualTo("webhook.hmac.paid");
        assertThat(event.destination()).isEqualTo("webhooks.hmac");
        assertThat(event.headers())
                .contains(entry("x-webhook-provider", "hmac"), entry("x-webhook-event-id", event.eventId()));
        assertThat(event.payload())
                .hasSize(7)
                .contains(
                        entry("id", event.eventId()),
                        entry("provider", "hmac"),
                        entry("type", "paid"),
                        entry("idempotencyKey", key),
                        entry("body", Map.of("type", "paid", "n", 1)));
        assertThat(event.payloadAs("receivedAt", Instant.class)).isBetween(before, Instant.now());
        assertThat(part(event, "headers")).containsEntry("x-trace", "t1");
    }

    @Test
    void aRedeliveryIsADuplicate() {
        String key = newId();
        app.deliver("hmac", "{}", "X-Idempotency-Key", key);
        Answer again = app.deliver("hmac", "{}", "X-Idempotency-Key", key);

        assertThat(again.status()).isEqualTo(200);
        assertThat(again.json()).isEqualTo(Map.of("status", "duplicate", "provider", "hmac", "idempotencyKey", key));
        assertThat(app.event().eventType()).isEqualTo("webhook.hmac.unknown");
    }

    @Test
    void aDeliveryWithoutAnIdIsNeverADuplicate() {
        assertThat(app.deliver("stripe", "{}").json()).containsEntry("idempotencyKey", null);
        assertThat(app.deliver("stripe", "{}").status()).isEqualTo(202);
        assertThat(app.ears.heard).extracting(EventEnvelope::eventId).hasSize(2).doesNotHaveDuplicates();
    }

    @ParameterizedTest
    @ValueSource(strings = {"text/html", "application/xml", "nonsense"})
    void refusalsAreProblemsWhateverTheSenderAccepts(String accept) {
        Map<String, WebhookRequest> refused = Map.of(
                "400 WEBHOOK_PAYLOAD_INVALID", app.signed("none", "[1"),
                "401 WEBHOOK_SIGNATURE_INVALID", request(app.url("hmac"), "{}"),
                "401 WEBHOOK_TIMESTAMP_OUT_OF_TOLERANCE",
                        app.signer("stripe").at(Instant.EPOCH).sign(app.url("stripe"), "{}"),
                "404 WEBHOOK_PROVIDER_NOT_FOUND", request(app.url("nobody"), "{}"),
                "413 WEBHOOK_PAYLOAD_TOO_LARGE", request(app.url("small"), "x".repeat(101)));

        refused.forEach((outcome, request) -> {
            Answer answer = app.send(request.withHeader("Accept", accept));
            assertThat(answer.outcome()).isEqualTo(outcome);
            assertThat(answer.json()).containsEntry("status", answer.status()).containsKeys("title", "detail");
            assertThat(request.url()).endsWith("/" + answer.json().get("provider"));
        });
        assertThat(app.ears.heard).isEmpty();
    }

    @Test
    void onlyPostIsServed() {
        assertThat(app.get(app.url("stripe")).outcome()).isEqualTo("405 WEBHOOK_METHOD_NOT_ALLOWED");
        assertThat(app.get(app.url("none")).status()).isEqualTo(405);
    }

    @Test
    void aFailureIsLoggedAndTheRetryIsTaken(CapturedOutput output) {
        WebhookRequest request = app.signed("hmac", "{}");
        app.ears.first = event -> {
            throw new IllegalStateException("out of stock");
        };
        Answer failed = app.send(request);
        app.forget();

        assertThat(failed.outcome()).isEqualTo("503 WEBHOOK_PUBLISH_FAILED");
        assertThat(failed.text()).doesNotContain("out of stock");
        assertThat(output)
                .contains("out of stock")
                .doesNotContain(request.header("X-Signature").orElseThrow());
        assertThat(app.send(request).status()).isEqualTo(202);
        assertThat(app.ears.heard).hasSize(1);
    }

    @Test
    void noCredentialReachesTheBusTheLogOrAReply(CapturedOutput output) {
        StringBuilder seen = new StringBuilder();
        List<String> secrets = new ArrayList<>(List.of("hush", WHSEC));
        for (String provider : Senders.ALL) {
            WebhookRequest signed = Senders.signer(app, provider).sign(app.url(provider), "{}");
            signed.headers().forEach((name, values) -> {
                if (name.matches("(?i).*(signature|signature-256|sha256)")) {
                    secrets.addAll(values);
                }
            });
            for (String name : List.of(
                    "Authorization",
                    "Proxy-Authorization",
                    "Cookie",
                    "X-Api-Key",
                    "X-Hub-Signature",
                    "X-Forwarded-Uri",
                    "X-Envoy-Original-Path")) {
                signed = signed.withHeader(name, "a=hush");
            }
            seen.append(app.send(signed).text());
            seen.append(app.send(new WebhookRequest(signed.url(), signed.headers(), "{hush".getBytes(UTF_8)))
                    .text());
            seen.append(app.event().toMap());
        }
        app.send(request(app.url("own"), "{}", "X-Pin", Senders.SECRET));
        seen.append(app.event().toMap());
        app.deliver("slack", "command=%2Fgo&token=hush&response_url=hush", "Content-Type", FORM);
        seen.append(app.event().toMap());
        app.deliver("slack", "{\"token\":\"hush\",\"response_urls\":[{\"response_url\":\"hush\"}]}");
        seen.append(app.event().toMap());
        seen.append(
                app.deliver("slack", "token=hush", "Content-Type", "text/plain").text());
        seen.append(app.get(app.url("meta") + "?hub.verify_token=hush-wrong").text());

        assertThat(seen + output.getAll()).doesNotContain(secrets);
    }

    @Test
    void aSendersTextIsMadeSafe() {
        app.deliver("hmac", "{\"type\":\"a\\r\\nb *\\u0000{x}\"}");
        assertThat(app.event().eventType()).isEqualTo("webhook.hmac.a__b____x_");
        app.deliver("hmac", "{\"type\":\"" + "x".repeat(5000) + "\"}");
        assertThat(app.event().eventType()).isEqualTo("webhook.hmac." + "x".repeat(100));
        assertThat(app.send(request(app.url("a%0Ab"), "")).json()).containsEntry("provider", "a_b");
    }
}
