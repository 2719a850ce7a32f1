package dev.eda.webhooks.outgoing.endpoint;

import dev.eda.listener.FlowControls;
import dev.eda.spi.Rate;
import dev.eda.webhooks.outgoing.WebhookSettings;
import dev.eda.webhooks.outgoing.web.Urls;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;
import org.springframework.util.StringUtils;

/** Checks an endpoint's settings, and puts them in the form in which they are stored. */
public record SettingsCheck(Urls urls, AllowedTypes types) {
    private static final int MAX_HEADER_CHARACTERS = 4_000;
    private static final Pattern TOKEN = Pattern.compile("[\\w!#$%&'*+.^`|~-]+");
    private static final Pattern RESERVED = Pattern.compile(
            "(?i)host|connection|keep-alive|upgrade|te|trailer|transfer-encoding|expect|(content|proxy|webhook|x-firefly)-.*");

    public WebhookSettings check(WebhookSettings given) {
        String rate = StringUtils.hasText(given.rate()) ? given.rate().strip() : null;
        Assert.isTrue(rate == null || rate.length() <= 50, "The rate is too long");
        var unused = rateOf(rate);
        return new WebhookSettings(
                urls.check(given.url()),
                types.check(given.types()),
                checkHeaders(given.headers()),
                rate,
                given.signing());
    }

    static @Nullable Rate rateOf(@Nullable String text) {
        return FlowControls.read(null, null, text, null, null, null, null, null).rate();
    }

    private static Map<String, String> checkHeaders(Map<String, String> given) {
        Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        Assert.isTrue(
                given.entrySet().stream()
                                .mapToLong(header -> header.getKey().length()
                                        + header.getValue().length())
                                .sum()
                        <= MAX_HEADER_CHARACTERS,
                "The headers may have at most " + MAX_HEADER_CHARACTERS + " characters in all");
        given.forEach((written, value) -> {
            String name = written.strip();
            Assert.isTrue(
                    TOKEN.matcher(name).matches(),
                    "A header's name may have only letters, digits and signs such as - and _");
            Assert.isTrue(!RESERVED.matcher(name).matches(), () -> "The header " + name + " can't be set");
            Assert.isTrue(
                    value.strip().matches("[ -~]*"), () -> "The header " + name + " may hold only printable ASCII");
            Assert.isTrue(headers.put(name, value.strip()) == null, () -> "The header " + name + " is given twice");
        });
        return headers;
    }
}
