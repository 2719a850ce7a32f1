package dev.eda.webhooks.outgoing.log;

import dev.eda.Digest;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/**
 * One event for one endpoint, as it waits and as the log keeps it. As JSON it is part of the stored format.
 *
 * @param id the {@code webhook-id}
 * @param key a digest of the event's destination, key and tenant
 * @param body without personal data; null if there is no such form
 * @param personalBody the body that is sent until one of its subjects is forgotten, encrypted with their keys
 */
public record Webhook(
        String id,
        String endpointId,
        @Nullable String tenant,
        String eventId,
        String eventType,
        @Nullable String key,
        @Nullable String body,
        @Nullable String personalBody) {

    /** The key as the kernel stores it, with its tenant. */
    public static String keyOf(String destination, String key) {
        return Digest.of(destination, key);
    }

    public static Webhook read(byte[] json) {
        return JsonMapper.shared().readValue(json, Webhook.class);
    }

    public byte[] toJson() {
        return JsonMapper.shared().writeValueAsBytes(this);
    }

    @Override
    public String toString() {
        return "webhook " + id;
    }
}
