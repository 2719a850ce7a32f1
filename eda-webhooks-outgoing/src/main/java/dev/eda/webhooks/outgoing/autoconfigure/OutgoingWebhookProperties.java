package dev.eda.webhooks.outgoing.autoconfigure;

import dev.eda.webhooks.outgoing.WebhookSigning;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The {@code eda.webhooks.outgoing.*} properties.
 *
 * @param types Patterns of the event types that may be sent as webhooks, such as invoice.*. Nothing is sent until this
 *     is set.
 * @param endpoints URLs that receive webhooks, by an id of your choice.
 * @param retrySchedule Delay after each failed attempt. A webhook is given up when the list is used up.
 * @param timeout How long one whole request may take.
 * @param allowedNetworks Address ranges that may be called although they aren't public, also over plain HTTP.
 * @param concurrency How many requests each instance makes at once.
 * @param logRetention How long the delivery log keeps an attempt.
 */
@ConfigurationProperties(OutgoingWebhookProperties.PREFIX)
public record OutgoingWebhookProperties(
        @DefaultValue List<String> types,
        @DefaultValue Map<String, EndpointProperties> endpoints,

        @DefaultValue({"5s", "5m", "30m", "2h", "5h", "10h", "14h", "20h", "24h"})
        List<String> retrySchedule,

        @DefaultValue("15s") String timeout,
        @DefaultValue List<String> allowedNetworks,
        @DefaultValue("256") int concurrency,
        @DefaultValue("14d") String logRetention) {
    static final String PREFIX = "eda.webhooks.outgoing";

    /**
     * One endpoint.
     *
     * @param url Where its webhooks are posted.
     * @param secret What they are signed with. During a rotation, the new secret and then the old one.
     * @param types Patterns of the event types that it gets; by default all that may leave.
     * @param tenant The tenant whose events it gets.
     * @param headers Further headers for each request.
     * @param rate The most requests, such as 10/s.
     * @param signing How its requests are signed; by default as the secret's prefix says.
     */
    public record EndpointProperties(
            @Nullable String url,
            @DefaultValue List<String> secret,
            @DefaultValue("*") List<String> types,
            @Nullable String tenant,
            @DefaultValue Map<String, String> headers,
            @Nullable String rate,
            @Nullable WebhookSigning signing) {
        @Override
        public String toString() {
            return "An endpoint for " + types;
        }
    }
}
