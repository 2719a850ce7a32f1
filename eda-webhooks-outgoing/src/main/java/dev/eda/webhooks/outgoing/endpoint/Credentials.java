package dev.eda.webhooks.outgoing.endpoint;

import static java.util.Objects.requireNonNull;

import dev.eda.privacy.Secrets;
import dev.eda.webhooks.outgoing.WebhookSettings;
import dev.eda.webhooks.outgoing.WebhookSigning;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.security.interfaces.EdECPrivateKey;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;
import tools.jackson.databind.json.JsonMapper;

/**
 * What is secret of an endpoint. As JSON it is part of the stored format.
 *
 * @param url it may have a token in its path or its query
 * @param keys newest first
 */
public record Credentials(String url, List<Key> keys, Map<String, String> headers) {
    /** Receivers look at only so many signatures. */
    static final int MAX_KEYS = 10;

    private static final SecureRandom RANDOM = new SecureRandom();

    /** A secret, with the end of its overlap if it has been replaced. */
    public record Key(String secret, @Nullable Instant until) {
        @Override
        public String toString() {
            return "Key until " + until;
        }
    }

    /** A new secret, and the public key that goes with it if there is one. */
    record Generated(String secret, @Nullable String publicKey) {}

    /** The secrets are checked. No error quotes one. */
    public static Credentials of(WebhookSettings settings, List<String> secrets) {
        Assert.isTrue(
                !secrets.isEmpty() && secrets.size() <= MAX_KEYS,
                "An endpoint needs a secret, and may have up to " + MAX_KEYS);
        return new Credentials(
                settings.url(),
                secrets.stream()
                        .map(secret -> new Key(check(settings.signing(), secret), null))
                        .toList(),
                settings.headers());
    }

    private static String check(WebhookSigning signing, String given) {
        Assert.hasText(given, "The secret must not be blank");
        String secret = given.strip();
        switch (signing) {
            case HMAC -> {
                int bytes = decodedLength(secret.replaceFirst("^whsec_", ""));
                Assert.isTrue(
                        bytes >= 24 && bytes <= 64 && !secret.matches("wh[sp]k_.*"),
                        "The secret must be whsec_ followed by Base64 of 24 to 64 bytes");
            }
            case ED25519 ->
                Assert.isTrue(
                        secret.startsWith("whsk_") && Set.of(32, 64).contains(decodedLength(secret.substring(5))),
                        "The secret must be whsk_ followed by Base64 of the 32-byte private key");
            case FIREFLY ->
                Assert.isTrue(
                        secret.length() >= 16 && secret.length() <= 200, "The secret must have 16 to 200 characters");
        }
        return secret;
    }

    private static int decodedLength(String base64) {
        try {
            return Base64.getDecoder().decode(base64.replace('-', '+').replace('_', '/')).length;
        } catch (IllegalArgumentException malformed) {
            return 0;
        }
    }

    static Generated generate(WebhookSigning signing) {
        Base64.Encoder base64 = Base64.getEncoder();
        if (signing != WebhookSigning.ED25519) {
            byte[] key = new byte[32];
            RANDOM.nextBytes(key);
            return new Generated("whsec_" + base64.encodeToString(key), null);
        }
        try {
            KeyPair pair = KeyPairGenerator.getInstance("Ed25519").generateKeyPair();
            byte[] x509 = pair.getPublic().getEncoded();
            return new Generated(
                    "whsk_"
                            + base64.encodeToString(((EdECPrivateKey) pair.getPrivate())
                                    .getBytes()
                                    .orElseThrow()),
                    "whpk_" + base64.encodeToString(Arrays.copyOfRange(x509, x509.length - 32, x509.length)));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("This JDK has no Ed25519", e);
        }
    }

    /** No former secret outlasts the overlap, so one of zero revokes them all. */
    Credentials rotated(String secret, Instant now, Duration overlap) {
        Instant end = now.plus(overlap);
        Stream<Key> former = keys.stream()
                .map(key -> key.until() != null && key.until().isBefore(end) ? key : new Key(key.secret(), end))
                .filter(key -> requireNonNull(key.until()).isAfter(now));
        List<Key> all = Stream.concat(Stream.of(new Key(secret, null)), former).toList();
        Assert.isTrue(
                all.size() <= MAX_KEYS,
                "The endpoint already has " + MAX_KEYS + " secrets. Wait, or rotate with no overlap.");
        return new Credentials(url, all, headers);
    }

    /** Newest first. */
    public List<String> secretsAt(Instant time) {
        return keys.stream()
                .filter(key -> key.until() == null || key.until().isAfter(time))
                .map(Key::secret)
                .toList();
    }

    String encrypt(Secrets secrets) {
        return secrets.encrypt(JsonMapper.shared().writeValueAsBytes(this));
    }

    static Credentials decrypt(String encrypted, Secrets secrets) {
        return JsonMapper.shared().readValue(secrets.decrypt(encrypted), Credentials.class);
    }

    @Override
    public String toString() {
        return "Credentials";
    }
}
