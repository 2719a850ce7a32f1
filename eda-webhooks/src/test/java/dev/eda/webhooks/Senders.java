package dev.eda.webhooks;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.eda.webhooks.test.WebhookSigner;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.time.Instant;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** A provider for each way of signing, and cryptography that owes nothing to the code under test. */
final class Senders {

    static final String SECRET = "hush-0123456789";
    static final String WHSEC = "whsec_" + base64("a key of twenty-four bytes".getBytes(UTF_8));
    static final KeyPair EC = keys("EC");
    static final KeyPair ED = keys("Ed25519");

    static final List<String> ALL = List.of(
            "hmac",
            "stripe",
            "github",
            "twilio",
            "slack",
            "shopify",
            "gitlab",
            "paddle",
            "square",
            "meta",
            "standard-webhooks",
            "gitlab-signed",
            "v1a",
            "sendgrid");

    private Senders() {}

    static TestApp.Builder configure(TestApp.Builder app) {
        ALL.forEach(id -> app.provider(id, "validator=" + id, "secret=" + SECRET));
        byte[] ed = ED.getPublic().getEncoded();
        return app.provider("standard-webhooks", "secret=" + WHSEC)
                .provider("gitlab-signed", "validator=gitlab", "secret=" + WHSEC)
                .provider(
                        "v1a",
                        "validator=standard-webhooks",
                        "secret=whpk_" + base64(Arrays.copyOfRange(ed, ed.length - 32, ed.length)))
                .provider("sendgrid", "secret=" + base64(EC.getPublic().getEncoded()))
                .provider("meta", "verify-token=hush-verify")
                .provider("none", "validator=none");
    }

    static WebhookSigner signer(TestApp app, String provider) {
        return switch (provider) {
            case "v1a" -> app.signer(provider).privateKey(ED.getPrivate());
            case "sendgrid" -> app.signer(provider).privateKey(EC.getPrivate());
            default -> app.signer(provider);
        };
    }

    static byte[] hmac(String algorithm, String content) throws GeneralSecurityException {
        Mac mac = Mac.getInstance(algorithm);
        mac.init(new SecretKeySpec(SECRET.getBytes(UTF_8), algorithm));
        return mac.doFinal(content.getBytes(UTF_8));
    }

    static String hex256(String content) throws GeneralSecurityException {
        return HexFormat.of().formatHex(hmac("HmacSHA256", content));
    }

    static String base64(byte[] bytes) {
        return Base64.getEncoder().encodeToString(bytes);
    }

    static String now() {
        return Long.toString(Instant.now().getEpochSecond());
    }

    private static KeyPair keys(String algorithm) {
        try {
            KeyPairGenerator generator = KeyPairGenerator.getInstance(algorithm);
            if (algorithm.equals("EC")) {
                generator.initialize(256);
            }
            return generator.generateKeyPair();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }
}
