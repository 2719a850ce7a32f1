package dev.eda.webhooks.provider;

import static dev.eda.webhooks.provider.Source.fields;
import static dev.eda.webhooks.provider.Source.headers;
import static dev.eda.webhooks.verify.Content.Prefixed.BODY;
import static dev.eda.webhooks.verify.Content.Prefixed.timestamp;
import static dev.eda.webhooks.verify.Encoding.BASE64;
import static dev.eda.webhooks.verify.Encoding.HEX;

import dev.eda.webhooks.verify.Algorithm;
import dev.eda.webhooks.verify.Content;
import dev.eda.webhooks.verify.Encoding;
import dev.eda.webhooks.verify.Layout;
import dev.eda.webhooks.verify.PublicKeySignature;
import dev.eda.webhooks.verify.Scheme;
import dev.eda.webhooks.verify.SharedSecret;
import dev.eda.webhooks.verify.StandardWebhooks;
import dev.eda.webhooks.verify.TwilioContent;
import java.time.Duration;
import java.util.Collections;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** The built-in validators, by name. */
public final class Presets {

    private static final Algorithm SHA256 = SharedSecret.hmac("HmacSHA256");
    private static final Scheme HUB = Scheme.of(Layout.of("sha256=", "X-Hub-Signature-256"), BODY, SHA256, HEX);
    private static final Source STANDARD_ID = headers(StandardWebhooks.ID_HEADERS.toArray(String[]::new));

    /** Also what a validator bean starts from. */
    public static final Preset NONE = Preset.of(headers("X-Idempotency-Key"), fields("type"));

    private static final Preset HMAC =
            Preset.of(NONE.id(), NONE.type(), Scheme.of(Layout.of("sha256=", "X-Signature"), BODY, SHA256, HEX));

    // Whoever has a client secret can complete that payment, and Stripe says not to store it.
    private static final Preset STRIPE = Preset.of(
                    fields("id"),
                    fields("type"),
                    Scheme.of(
                            Layout.of("v1=", "Stripe-Signature").listedWith(",", "t="),
                            timestamp("", "."),
                            SHA256,
                            HEX))
            .redacting("client_secret");

    private static final Preset GITHUB = Preset.of(headers("X-GitHub-Delivery"), headers("X-GitHub-Event"), HUB)
            .with(Trait.JSON_IN_FORM)
            .upToMegabytes(25);

    private static final Preset TWILIO = Preset.of(
                    headers("I-Twilio-Idempotency-Token"),
                    fields("EventType"),
                    Scheme.of(
                            Layout.of("", "X-Twilio-Signature"),
                            new TwilioContent(),
                            SharedSecret.hmac("HmacSHA1"),
                            BASE64))
            .replying(ReplyStyle.TWIML);

    private static final Preset STANDARD = Preset.of(
            STANDARD_ID,
            fields("type", "event_type"),
            StandardWebhooks.ED25519.forSecrets("whpk_"),
            StandardWebhooks.HMAC);

    private static final Preset SLACK = Preset.of(
                    fields("event_id", "trigger_id"),
                    fields("event.type", "command", "type"),
                    Scheme.of(
                            Layout.of("v0=", "X-Slack-Signature").timestampIn("X-Slack-Request-Timestamp"),
                            timestamp("v0:", ":"),
                            SHA256,
                            HEX))
            .replying(ReplyStyle.EMPTY)
            .with(Trait.JSON_IN_FORM, Trait.SLACK_HANDSHAKE)
            .redacting("token", "response_url", "bot_access_token", "secret");

    // An order with many lines, or a product with many variants, passes 1 MB.
    private static final Preset SHOPIFY = Preset.of(
                    headers("X-Shopify-Webhook-Id", "Shopify-Webhook-Id"),
                    headers("X-Shopify-Topic", "Shopify-Topic"),
                    Scheme.of(Layout.of("", "X-Shopify-Hmac-Sha256", "Shopify-Hmac-Sha256"), BODY, SHA256, BASE64))
            .replying(ReplyStyle.OK)
            .upToMegabytes(10);

    // The id is looked for where the signing token's signature finds it first.
    private static final Preset GITLAB = Preset.of(
                    headers("webhook-id", "svix-id", "Idempotency-Key"),
                    fields("object_kind", "event_name"),
                    StandardWebhooks.HMAC.forSecrets("whsec_"),
                    Scheme.of(Layout.of("", "X-Gitlab-Token"), BODY, SharedSecret.TOKEN, Encoding.TEXT))
            .upToMegabytes(25);

    private static final Preset PADDLE = Preset.of(
                    fields("event_id"),
                    fields("event_type"),
                    Scheme.of(
                            Layout.of("h1=", "Paddle-Signature").listedWith(";", "ts="),
                            timestamp("", ":"),
                            SHA256,
                            HEX))
            .replying(ReplyStyle.OK)
            .upToMegabytes(2);

    private static final Preset SQUARE = Preset.of(
            fields("event_id"),
            fields("type"),
            Scheme.of(
                    Layout.of("", "X-Square-HmacSha256-Signature"),
                    new Content.Prefixed((request, time) -> request.url()),
                    SHA256,
                    BASE64));

    // SendGrid retries for a day, and doesn't say that it signs again. Its ids are signed, so they stop a replay.
    private static final Preset SENDGRID = Preset.of(
                    fields("sg_event_id"),
                    fields("event"),
                    Scheme.of(
                            Layout.of("", "X-Twilio-Email-Event-Webhook-Signature")
                                    .timestampIn("X-Twilio-Email-Event-Webhook-Timestamp"),
                            timestamp("", ""),
                            PublicKeySignature.ECDSA_SHA256,
                            BASE64))
            .with(Trait.ARRAY_OF_EVENTS)
            .tolerating(Duration.ofHours(25));

    private static final Preset META = Preset.of(Source.NONE, fields("object"), HUB)
            .replying(ReplyStyle.OK)
            .with(Trait.HUB_HANDSHAKE, Trait.UNIQUE_BODIES)
            .upToMegabytes(3);

    private static final Map<String, Preset> BY_NAME = new TreeMap<>(Map.ofEntries(
            Map.entry("none", NONE),
            Map.entry("hmac", HMAC),
            Map.entry("stripe", STRIPE),
            Map.entry("github", GITHUB),
            Map.entry("twilio", TWILIO),
            Map.entry("standard-webhooks", STANDARD),
            Map.entry("slack", SLACK),
            Map.entry("shopify", SHOPIFY),
            Map.entry("gitlab", GITLAB),
            Map.entry("paddle", PADDLE),
            Map.entry("square", SQUARE),
            Map.entry("sendgrid", SENDGRID),
            Map.entry("meta", META)));

    private Presets() {}

    public static Optional<Preset> named(String name) {
        return Optional.ofNullable(
                BY_NAME.get(name.strip().toLowerCase(Locale.ROOT).replace('_', '-')));
    }

    public static Set<String> names() {
        return Collections.unmodifiableSet(BY_NAME.keySet());
    }
}
