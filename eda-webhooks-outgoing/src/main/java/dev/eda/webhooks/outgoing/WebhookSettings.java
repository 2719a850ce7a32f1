package dev.eda.webhooks.outgoing;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/**
 * The settings that the owner of an endpoint chooses. {@link WebhookEndpoints} checks them when it creates or changes
 * the endpoint. Each {@code with} method returns a changed copy.
 *
 * <pre>{@code
 * WebhookSettings.of("https://crm.example.com/hooks", "invoice.*").withRate("10/s")
 * }</pre>
 *
 * @param url where the webhooks are posted, which EDA stores encrypted
 * @param types patterns of the event types that the endpoint gets, such as {@code invoice.*}
 * @param headers further headers for each request, which EDA stores encrypted
 * @param rate the most requests from all instances together, such as {@code 10/s}; null for no limit
 */
public record WebhookSettings(
        String url,
        List<String> types,
        Map<String, String> headers,
        @Nullable String rate,
        WebhookSigning signing) {

    public WebhookSettings {
        Assert.notNull(url, "An endpoint needs a URL");
        Assert.notNull(types, "An endpoint needs at least one event type");
        Assert.noNullElements(types, "An event type must not be null");
        Assert.notNull(signing, "The signing must not be null");
        Assert.notNull(headers, "The headers must not be null");
        headers.forEach(
                (name, value) -> Assert.isTrue(name != null && value != null, "A header needs a name and a value"));
        types = List.copyOf(types);
        headers = Map.copyOf(headers);
    }

    public static WebhookSettings of(String url, String... types) {
        return of(url, Arrays.asList(types));
    }

    public static WebhookSettings of(String url, List<String> types) {
        return new WebhookSettings(url, types, Map.of(), null, WebhookSigning.HMAC);
    }

    public WebhookSettings withUrl(String other) {
        return new WebhookSettings(other, types, headers, rate, signing);
    }

    public WebhookSettings withTypes(List<String> others) {
        return new WebhookSettings(url, others, headers, rate, signing);
    }

    /** Replaces all the headers. */
    public WebhookSettings withHeaders(Map<String, String> others) {
        return new WebhookSettings(url, types, others, rate, signing);
    }

    public WebhookSettings withRate(@Nullable String other) {
        return new WebhookSettings(url, types, headers, other, signing);
    }

    public WebhookSettings withSigning(WebhookSigning other) {
        return new WebhookSettings(url, types, headers, rate, other);
    }

    /** Leaves out the URL and the headers, which may hold credentials. */
    @Override
    public String toString() {
        return "WebhookSettings for " + types;
    }
}
