package dev.eda.webhooks.verify;

import dev.eda.webhooks.WebhookRequest;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/**
 * Where a request carries its signatures and their timestamp.
 *
 * @param headers the signature's header, under each name that it may have
 * @param separator between the header's entries; empty if it has only one
 * @param prefix what a signature's entry starts with
 * @param timestampPrefix what the timestamp's entry starts with, if it is in this header
 * @param timestampHeaders the timestamp's own header, if it has one
 */
public record Layout(
        List<String> headers,
        String separator,
        String prefix,
        @Nullable String timestampPrefix,
        List<String> timestampHeaders) {

    /** More than any rotation needs. Each can cost a public-key operation, and anyone can send them. */
    private static final int MAX_SIGNATURES = 10;

    public static Layout of(String prefix, String... headers) {
        return new Layout(List.of(headers), "", prefix, null, List.of());
    }

    public Layout listedWith(String entrySeparator, @Nullable String timestampEntryPrefix) {
        return new Layout(headers, entrySeparator, prefix, timestampEntryPrefix, timestampHeaders);
    }

    public Layout timestampIn(String... names) {
        return new Layout(headers, separator, prefix, null, List.of(names));
    }

    public boolean hasTimestamp() {
        return timestampPrefix != null || !timestampHeaders.isEmpty();
    }

    Stream<String> signatures(WebhookRequest request) {
        return entries(request, prefix).limit(MAX_SIGNATURES);
    }

    Optional<String> timestamp(WebhookRequest request) {
        return timestampPrefix != null
                ? entries(request, timestampPrefix).findFirst()
                : request.header(timestampHeaders);
    }

    WebhookRequest write(WebhookRequest request, String signature, String timestamp) {
        String before = timestampPrefix == null ? "" : timestampPrefix + timestamp + separator;
        WebhookRequest signed = request.withHeader(headers.get(0), before + prefix + signature);
        return timestampHeaders.isEmpty() ? signed : signed.withHeader(timestampHeaders.get(0), timestamp);
    }

    private Stream<String> entries(WebhookRequest request, String start) {
        return request.header(headers).stream()
                .flatMap(value -> Arrays.stream(StringUtils.tokenizeToStringArray(value, separator)))
                .filter(entry -> StringUtils.startsWithIgnoreCase(entry, start))
                .map(entry -> entry.substring(start.length()).strip());
    }
}
