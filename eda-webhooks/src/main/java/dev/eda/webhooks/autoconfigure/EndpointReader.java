package dev.eda.webhooks.autoconfigure;

import static dev.eda.autoconfigure.Settings.mistake;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.eda.EdaConfigurationException;
import dev.eda.Names;
import dev.eda.webhooks.WebhookSecretResolver;
import dev.eda.webhooks.WebhookValidator;
import dev.eda.webhooks.autoconfigure.WebhookProperties.ProviderProperties;
import dev.eda.webhooks.provider.Endpoint;
import dev.eda.webhooks.provider.Preset;
import dev.eda.webhooks.provider.Presets;
import dev.eda.webhooks.provider.Source;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;
import org.springframework.util.StringUtils;
import org.springframework.util.unit.DataSize;

/** Makes one provider's {@link Endpoint} from its preset and its properties, or says what is wrong with them. */
final class EndpointReader {

    private static final int DEFAULT_MAX_BODY = 1 << 20;
    private static final DataSize LARGEST_MAX_BODY = DataSize.ofMegabytes(64);

    private final String id;
    private final String key;
    private final ProviderProperties given;
    private final WebhookProperties general;
    private final @Nullable WebhookValidator ownValidator;
    private final Preset preset;

    EndpointReader(
            String id, ProviderProperties given, WebhookProperties general, Map<String, WebhookValidator> beans) {
        this.id = id;
        this.key = "eda.webhooks.providers." + id;
        this.given = given;
        this.general = general;
        if (!id.matches("[A-Za-z0-9][A-Za-z0-9._-]{0,63}")) {
            throw mistake(
                    "eda.webhooks.providers",
                    id,
                    "A provider's id is up to 64 letters, digits, dots, dashes and underscores.");
        }
        this.ownValidator = beans.get(given.validator().strip());
        this.preset = Presets.named(given.validator())
                .or(() -> Optional.ofNullable(ownValidator).map(bean -> Presets.NONE))
                .orElseThrow(() -> mistake(
                        key + ".validator",
                        given.validator(),
                        "Use the name of a WebhookValidator bean, or one of: " + String.join(", ", Presets.names())
                                + "."));
    }

    Endpoint read(List<WebhookSecretResolver> resolvers) {
        Set<String> redacted = new HashSet<>(preset.redacted());
        redacted.addAll(clean(given.redactFields()));
        WebhookSecretResolver tenants = resolvers.stream()
                .filter(resolver -> resolver.serves(id))
                .findFirst()
                .orElse(null);
        return new Endpoint(
                id,
                new TrustReader(key, given, general).read(preset, ownValidator, tenants),
                naming(),
                preset.traits(),
                Set.copyOf(redacted),
                requireNonNullElse(given.reply(), preset.reply()),
                maxBodyBytes(),
                publicUrl());
    }

    /** In {@code event-type-field}, a path behind a {@code +} is a subtype. */
    private Endpoint.Naming naming() {
        List<String> types = new ArrayList<>();
        List<String> subtypes = new ArrayList<>();
        for (String entry : given.eventTypeField()) {
            List<String> parts = List.of(entry.split("\\+", -1));
            types.add(parts.get(0));
            subtypes.addAll(parts.subList(1, parts.size()));
        }
        boolean ownDestination = StringUtils.hasText(given.destination());
        return new Endpoint.Naming(
                override(preset.id(), clean(given.idempotencyHeader()), clean(given.idempotencyField())),
                override(preset.type(), clean(given.eventTypeHeader()), clean(types)),
                new Source(List.of(), clean(subtypes)),
                new Source(List.of(), clean(given.keyField())),
                template(
                        ownDestination ? key + ".destination" : "eda.webhooks.destination",
                        ownDestination ? requireNonNull(given.destination()) : general.destination(),
                        ""),
                template("eda.webhooks.event-type", general.eventType(), "{type}"));
    }

    /** A configured field replaces the preset's header too, which would otherwise always be found first. */
    private static Source override(Source usual, List<String> headers, List<String> fields) {
        return fields.isEmpty()
                ? new Source(headers.isEmpty() ? usual.headers() : headers, usual.fields())
                : new Source(headers, fields);
    }

    private String template(String property, String template, String leftOpen) {
        String name = template.strip().replace("{provider}", id);
        try {
            Assert.isTrue(!name.replace(leftOpen, "").contains("{"), "It has a {placeholder} that doesn't exist here");
            // With the longest type that a sender can cause.
            Names.check("name", name.replace("{type}", "x".repeat(100)));
        } catch (IllegalArgumentException e) {
            throw mistake(property, template, e.getMessage() + ".");
        }
        return name;
    }

    private int maxBodyBytes() {
        DataSize size = given.maxBodyBytes() != null ? given.maxBodyBytes() : general.maxBodyBytes();
        if (size == null) {
            return requireNonNullElse(preset.maxBodyBytes(), DEFAULT_MAX_BODY);
        }
        if (size.toBytes() < 1 || size.compareTo(LARGEST_MAX_BODY) > 0) {
            throw mistake(
                    (given.maxBodyBytes() != null ? key : "eda.webhooks") + ".max-body-bytes",
                    size,
                    "Use a size up to 64MB.");
        }
        return Math.toIntExact(size.toBytes());
    }

    /** Twilio's retry settings go in the URL's fragment, which isn't signed. */
    private @Nullable String publicUrl() {
        if (!StringUtils.hasText(given.publicUrl())) {
            return null;
        }
        String url = given.publicUrl().strip().split("#", 2)[0];
        if (!url.matches("https?://[^\\s{}]+")) {
            // Not quoted, since a URL can hold a password.
            throw new EdaConfigurationException(
                    "The property " + key + ".public-url isn't a URL.",
                    "Give the whole URL that the sender calls, starting with https://.");
        }
        return url;
    }

    private static List<String> clean(List<String> values) {
        return values.stream()
                .map(String::strip)
                .filter(value -> !value.isEmpty())
                .toList();
    }
}
