package dev.eda.webhooks.outgoing.autoconfigure;

import static java.util.Objects.requireNonNullElse;

import dev.eda.EdaConfigurationException;
import dev.eda.TenantNames;
import dev.eda.autoconfigure.Settings;
import dev.eda.spi.EventPattern;
import dev.eda.webhooks.outgoing.WebhookSettings;
import dev.eda.webhooks.outgoing.WebhookSigning;
import dev.eda.webhooks.outgoing.endpoint.AllowedTypes;
import dev.eda.webhooks.outgoing.endpoint.ConfiguredEndpoint;
import dev.eda.webhooks.outgoing.endpoint.Credentials;
import dev.eda.webhooks.outgoing.endpoint.SettingsCheck;
import dev.eda.webhooks.outgoing.web.Networks;
import dev.eda.webhooks.outgoing.web.Urls;
import java.time.Duration;
import java.util.List;
import org.springframework.util.Assert;
import org.springframework.util.StringUtils;

/** The properties, checked. */
record OutgoingSettings(
        SettingsCheck check,
        List<ConfiguredEndpoint> endpoints,
        List<Duration> schedule,
        Duration timeout,
        int concurrency,
        Duration logRetention) {
    private static final String PREFIX = OutgoingWebhookProperties.PREFIX + ".";

    /** An endpoint isn't disabled while a longer schedule still promises days of retries. */
    Duration disableAfter() {
        return Duration.ofDays(Math.max(
                3, schedule.stream().reduce(Duration.ZERO, Duration::plus).toDays()));
    }

    static OutgoingSettings read(OutgoingWebhookProperties given) {
        SettingsCheck check =
                new SettingsCheck(new Urls(networks(entries(given.allowedNetworks()))), types(entries(given.types())));
        return new OutgoingSettings(
                check,
                given.endpoints().entrySet().stream()
                        .map(each -> endpoint(each.getKey(), each.getValue(), check))
                        .toList(),
                entries(given.retrySchedule()).stream()
                        .map(delay -> duration("retry-schedule", delay))
                        .toList(),
                duration("timeout", given.timeout()),
                count("concurrency", given.concurrency()),
                duration("log-retention", given.logRetention()));
    }

    private static List<String> entries(List<String> list) {
        return list.stream().filter(StringUtils::hasText).map(String::strip).toList();
    }

    private static Networks networks(List<String> ranges) {
        try {
            return new Networks(ranges);
        } catch (IllegalArgumentException e) {
            throw Settings.mistake(
                    PREFIX + "allowed-networks",
                    String.join(",", ranges),
                    "List ranges such as 10.1.0.0/16 or fd00::/8. " + e.getMessage() + ".");
        }
    }

    private static AllowedTypes types(List<String> patterns) {
        try {
            return new AllowedTypes(patterns.stream().map(EventPattern::of).toList());
        } catch (IllegalArgumentException e) {
            throw Settings.mistake(PREFIX + "types", String.join(",", patterns), e.getMessage() + ".");
        }
    }

    private static Duration duration(String name, String text) {
        Duration duration = Settings.duration(PREFIX + name, text);
        if (duration.toMillis() < 1 || duration.toDays() > 3650) {
            throw Settings.mistake(PREFIX + name, text, "Use a time from 1ms to ten years.");
        }
        return duration;
    }

    private static int count(String name, int value) {
        if (value < 1 || value > 100_000) {
            throw Settings.mistake(PREFIX + name, value, "Use a number from 1 to 100000.");
        }
        return value;
    }

    private static ConfiguredEndpoint endpoint(
            String id, OutgoingWebhookProperties.EndpointProperties given, SettingsCheck check) {
        try {
            Assert.isTrue(
                    id.matches("[\\w-]{1,64}") && !id.startsWith("ep_"),
                    "An id has up to 64 letters, digits, dashes and underscores, and doesn't begin with ep_");
            Assert.isTrue(StringUtils.hasText(given.url()), "An endpoint needs a URL");
            List<String> secrets = entries(given.secret());
            WebhookSigning signing = requireNonNullElse(
                    given.signing(),
                    secrets.stream().anyMatch(secret -> secret.startsWith("whsk_"))
                            ? WebhookSigning.ED25519
                            : WebhookSigning.HMAC);
            WebhookSettings settings = check.check(
                    new WebhookSettings(given.url(), entries(given.types()), given.headers(), given.rate(), signing));
            return new ConfiguredEndpoint(
                    id,
                    StringUtils.hasText(given.tenant())
                            ? TenantNames.check(given.tenant().strip())
                            : null,
                    settings,
                    Credentials.of(settings, secrets));
        } catch (IllegalArgumentException e) {
            String cause = StringUtils.trimTrailingCharacter(String.valueOf(e.getMessage()), '.') + ".";
            throw new EdaConfigurationException(
                    "The properties under " + PREFIX + "endpoints." + id + " can't be used.",
                    cause.matches(".*(https://|public address)\\.")
                            ? cause + " To call an internal host, add its range to " + PREFIX + "allowed-networks."
                            : cause);
        }
    }
}
