package dev.eda.webhooks.verify;

import java.util.List;

/** The schemes of the Standard Webhooks specification. */
public final class StandardWebhooks {
    public static final List<String> ID_HEADERS = List.of("webhook-id", "svix-id");
    public static final Scheme HMAC = scheme("v1,", SharedSecret.WHSEC);
    public static final Scheme ED25519 = scheme("v1a,", PublicKeySignature.ED25519);

    private StandardWebhooks() {}

    private static Scheme scheme(String version, Algorithm algorithm) {
        return Scheme.of(
                Layout.of(version, "webhook-signature", "svix-signature")
                        .listedWith(" ", null)
                        .timestampIn("webhook-timestamp", "svix-timestamp"),
                new Content.Prefixed(
                        (request, time) -> request.header(ID_HEADERS).orElse("") + "." + time + "."),
                algorithm,
                Encoding.BASE64);
    }
}
