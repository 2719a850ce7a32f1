package dev.eda.webhooks.outgoing.send;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.eda.EventEnvelope;
import dev.eda.codec.Payloads;
import dev.eda.privacy.EncryptedValue;
import dev.eda.webhooks.outgoing.WebhookMapper;
import dev.eda.webhooks.outgoing.log.Webhook;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/** Makes an event's body, which then stays the same for every attempt. */
public record Bodies(Payloads payloads, Supplier<Optional<WebhookMapper>> mapper) {
    /** As in {@link Webhook}. */
    record Body(@Nullable String plain, @Nullable String personal) {}

    /** Nothing if the mapper holds the event back. */
    Optional<Body> of(EventEnvelope event) {
        // The keys come first: a subject who is forgotten while the mapper runs would have none afterwards.
        Set<String> keys =
                mapper.get().isEmpty() ? Set.of() : payloads.encryption().keysOf(event);
        String full = render(event);
        if (full == null || keys.isEmpty()) {
            return Optional.ofNullable(full).map(body -> new Body(body, null));
        }
        // The mapper may have copied personal values, and forgetting their subject has to reach that copy too.
        String anonymous = renderAsIfForgotten(event);
        return Optional.of(new Body(
                anonymous,
                full.equals(anonymous)
                        ? null
                        : new String(
                                payloads.encryption()
                                        .encryptDerived(keys, full.getBytes(UTF_8))
                                        .toJson(),
                                UTF_8)));
    }

    private @Nullable String renderAsIfForgotten(EventEnvelope event) {
        try {
            return render(event.toBuilder()
                    .payload(payloads.ofJson(
                            EncryptedValue.withoutAny(event.rawPayload().toJson())))
                    .build());
        } catch (RuntimeException needsThePersonalValues) {
            return null;
        }
    }

    private @Nullable String render(EventEnvelope event) {
        Object data = mapper.get().isEmpty() ? event : mapper.get().get().map(event);
        if (data == null) {
            return null;
        }
        byte[] json = data instanceof EventEnvelope envelope
                ? payloads.capture(envelope.rawPayload()).toJson()
                : payloads.write(data, false);
        return standard(event.eventType(), event.timestamp(), new String(EncryptedValue.withoutAny(json), UTF_8));
    }

    public static String standard(String type, Instant timestamp, String data) {
        return "{\"type\":" + JsonMapper.shared().writeValueAsString(type) + ",\"timestamp\":\"" + timestamp
                + "\",\"data\":" + data + "}";
    }

    /** What to send now; null if its subject has been forgotten, and the mapper has no form without the personal values. */
    byte @Nullable [] toSend(Webhook webhook) {
        return Optional.ofNullable(webhook.personalBody())
                .flatMap(text -> payloads.encryption()
                        .decrypt(EncryptedValue.parse(text.getBytes(UTF_8)).orElseThrow()))
                .orElseGet(() -> webhook.body() == null ? null : webhook.body().getBytes(UTF_8));
    }
}
