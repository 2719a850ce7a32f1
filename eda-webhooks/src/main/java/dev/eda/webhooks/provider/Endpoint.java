package dev.eda.webhooks.provider;

import static java.util.Objects.requireNonNullElse;

import dev.eda.spi.EventPattern;
import dev.eda.spi.KnownEvents;
import dev.eda.webhooks.WebhookSecretResolver;
import dev.eda.webhooks.WebhookValidator;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One configured provider.
 *
 * @param trust null if its deliveries aren't verified
 * @param publicUrl the URL that the sender calls, where a proxy changes it
 */
public record Endpoint(
        String id,
        @Nullable Trust trust,
        Naming naming,
        Set<Trait> traits,
        Set<String> redacted,
        ReplyStyle reply,
        int maxBodyBytes,
        @Nullable String publicUrl) {

    /**
     * How deliveries are verified.
     *
     * @param verifyToken what a {@link Trait#HUB_HANDSHAKE} must present
     */
    public record Trust(
            WebhookValidator validator,
            List<String> secrets,
            @Nullable WebhookSecretResolver tenants,
            Duration tolerance,
            boolean dedupeSignedContent,
            @Nullable String verifyToken) {

        @Override
        public String toString() {
            return "Trust in " + secrets.size() + " secret(s)";
        }
    }

    /**
     * How a delivery becomes an event.
     *
     * @param eventType a template with {@code {type}} left in it
     */
    public record Naming(Source id, Source type, Source subtype, Source key, String destination, String eventType) {

        /** The sender may put any type in its place. */
        public KnownEvents known() {
            return new KnownEvents(
                    destination,
                    EventPattern.of(EventPattern.literal(eventType).toString().replace("{type}", "*")));
        }

        /** The body's fields that are needed. */
        public Stream<String> fields() {
            return Stream.of(id, type, subtype, key).flatMap(source -> source.fields().stream());
        }
    }

    /** The URL that the sender called, given the one that arrived. */
    public String calledUrl(String arrived) {
        int query = arrived.indexOf('?');
        if (publicUrl == null || query < 0) {
            return requireNonNullElse(publicUrl, arrived);
        }
        return publicUrl.split("\\?", 2)[0] + arrived.substring(query);
    }
}
