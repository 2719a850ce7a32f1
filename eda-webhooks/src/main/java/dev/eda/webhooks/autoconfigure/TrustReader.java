package dev.eda.webhooks.autoconfigure;

import static dev.eda.autoconfigure.Settings.mistake;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.eda.EdaConfigurationException;
import dev.eda.autoconfigure.Settings;
import dev.eda.webhooks.WebhookSecretResolver;
import dev.eda.webhooks.WebhookValidator;
import dev.eda.webhooks.autoconfigure.WebhookProperties.ProviderProperties;
import dev.eda.webhooks.provider.Endpoint;
import dev.eda.webhooks.provider.Preset;
import dev.eda.webhooks.provider.Trait;
import dev.eda.webhooks.verify.Algorithm;
import dev.eda.webhooks.verify.Content;
import dev.eda.webhooks.verify.Encoding;
import dev.eda.webhooks.verify.Layout;
import dev.eda.webhooks.verify.Scheme;
import dev.eda.webhooks.verify.SchemeValidator;
import dev.eda.webhooks.verify.SharedSecret;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/** Reads how a provider's deliveries are verified. Its errors name a secret's key, and never quote its value. */
record TrustReader(String key, ProviderProperties given, WebhookProperties general) {

    private static final Duration DEFAULT_TOLERANCE = Duration.ofMinutes(5);

    /** Returns null for a provider that isn't verified. */
    Endpoint.@Nullable Trust read(
            Preset preset, @Nullable WebhookValidator own, @Nullable WebhookSecretResolver tenants) {
        List<String> secrets = Stream.concat(Stream.ofNullable(given.secret()), given.secrets().stream())
                .filter(StringUtils::hasText)
                .map(secret -> resolved("secret", secret))
                .toList();
        boolean dedupeSignedContent =
                requireNonNullElse(given.dedupeSignedContent(), preset.traits().contains(Trait.UNIQUE_BODIES));
        if (own == null && preset.schemes().isEmpty()) {
            if (!secrets.isEmpty() || dedupeSignedContent) {
                throw new EdaConfigurationException(
                        "The property " + key
                                + ".validator is none, so its secret or dedupe-signed-content would protect nothing.",
                        "Remove them, or choose a validator that checks a signature.");
            }
            return null;
        }
        if (secrets.isEmpty() && tenants == null) {
            throw new EdaConfigurationException(
                    "The property " + key + ".secret is missing, and the validator '" + given.validator()
                            + "' needs it.",
                    "Set it, or " + key
                            + ".secrets, or declare a WebhookSecretResolver bean that serves this provider.");
        }
        WebhookValidator validator = own != null
                ? own
                : new SchemeValidator(
                        preset.schemes().stream().map(this::override).toList());
        secrets.forEach(secret -> check(validator, secret));
        String token = given.verifyToken();
        return new Endpoint.Trust(
                validator,
                secrets,
                tenants,
                tolerance(preset),
                dedupeSignedContent,
                StringUtils.hasText(token) ? resolved("verify-token", token) : null);
    }

    /** Boot leaves a placeholder that it can't resolve as it is, and anyone could sign with that. */
    private String resolved(String name, String secret) {
        if (secret.strip().matches("\\$\\{.*}")) {
            throw new EdaConfigurationException(
                    "The property " + key + "." + name + " is a placeholder that has no value.",
                    "Set the variable that it names.");
        }
        return secret.strip();
    }

    private void check(WebhookValidator validator, String secret) {
        try {
            validator.checkSecret(secret);
        } catch (IllegalArgumentException e) {
            throw new EdaConfigurationException(
                    "The property " + key + ".secret has the wrong form.", e.getMessage() + ".");
        }
    }

    private Duration tolerance(Preset preset) {
        String property = given.tolerance() != null ? key + ".tolerance" : "eda.webhooks.replay.tolerance";
        String text =
                given.tolerance() != null ? given.tolerance() : general.replay().tolerance();
        if (text == null) {
            return requireNonNullElse(preset.tolerance(), DEFAULT_TOLERANCE);
        }
        Duration tolerance = Settings.duration(property, text);
        if (tolerance.toSeconds() < 1) {
            throw mistake(property, text, "Set it to 1s or more.");
        }
        return tolerance;
    }

    private Scheme override(Scheme scheme) {
        String hash = hash();
        Layout usual = scheme.layout();
        String usualPrefix = hash != null && usual.prefix().equals("sha256=") ? hash + "=" : usual.prefix();
        Layout layout = new Layout(
                StringUtils.hasText(given.signatureHeader())
                        ? List.of(given.signatureHeader().strip())
                        : usual.headers(),
                usual.separator(),
                requireNonNullElse(given.signaturePrefix(), usualPrefix).strip(),
                usual.timestampPrefix(),
                usual.timestampHeaders());
        Content content = scheme.content();
        if (StringUtils.hasText(given.timestampHeader())) {
            layout = layout.timestampIn(given.timestampHeader().strip());
            content = usual.hasTimestamp() ? content : withTimestamp(scheme);
        }
        return new Scheme(
                scheme.secretPrefix(),
                layout,
                content,
                hash == null ? scheme.algorithm() : hmac(hash, scheme),
                encoding(scheme));
    }

    private Content withTimestamp(Scheme scheme) {
        if (!scheme.content().equals(Content.Prefixed.BODY)
                || scheme.algorithm().equals(SharedSecret.TOKEN)) {
            throw mistake(
                    key + ".timestamp-header",
                    requireNonNull(given.timestampHeader()),
                    "Remove it: this validator signs no timestamp.");
        }
        return Content.Prefixed.timestamp("", ".");
    }

    /** As in sha256, however it was spelt: SHA-256, HmacSHA256 or hmac-sha256. */
    private @Nullable String hash() {
        if (!StringUtils.hasText(given.algorithm())) {
            return null;
        }
        String hash = given.algorithm().toLowerCase(Locale.ROOT).replaceAll("hmac|[\\s_-]", "");
        if (!Set.of("sha1", "sha256", "sha384", "sha512").contains(hash)) {
            throw mistake(key + ".algorithm", given.algorithm(), "Use sha256, sha384, sha512 or sha1.");
        }
        return hash;
    }

    private Algorithm hmac(String hash, Scheme scheme) {
        if (!(scheme.algorithm() instanceof SharedSecret)
                || Set.of(SharedSecret.TOKEN, SharedSecret.WHSEC).contains(scheme.algorithm())) {
            throw mistake(key + ".algorithm", hash, "Remove it: this validator's algorithm is fixed.");
        }
        return SharedSecret.hmac("Hmac" + hash.toUpperCase(Locale.ROOT));
    }

    private Encoding encoding(Scheme scheme) {
        if (!StringUtils.hasText(given.encoding())) {
            return scheme.encoding();
        }
        return switch (given.encoding().strip().toLowerCase(Locale.ROOT)) {
            case "hex" -> Encoding.HEX;
            case "base64" -> Encoding.BASE64;
            default -> throw mistake(key + ".encoding", given.encoding(), "Use hex or base64.");
        };
    }
}
