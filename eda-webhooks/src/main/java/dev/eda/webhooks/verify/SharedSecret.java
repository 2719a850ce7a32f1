package dev.eda.webhooks.verify;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.List;
import java.util.function.Function;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.springframework.util.ConcurrentLruCache;

/** Algorithms in which the receiver computes the signature itself, and compares. */
@FunctionalInterface
public interface SharedSecret extends Algorithm {

    /** The "signature" is the secret. */
    SharedSecret TOKEN = (content, secret) -> secret.getBytes(UTF_8);

    /** Standard Webhooks' HMAC, whose key is the Base64 after {@code whsec_}. */
    SharedSecret WHSEC = hmac(
            "HmacSHA256",
            secret -> Encoding.BASE64
                    .decode(secret.replaceFirst("^whsec_", ""))
                    .filter(key -> key.length > 0)
                    .orElseThrow(() -> new IllegalArgumentException("Use whsec_ followed by Base64")));

    /** An HMAC whose key is the secret's text. */
    static SharedSecret hmac(String jcaName) {
        return hmac(jcaName, secret -> secret.getBytes(UTF_8));
    }

    private static SharedSecret hmac(String jcaName, Function<String, byte[]> keyOf) {
        // Finding and keying a Mac costs more than using it on a small body. Bounded, since tenants bring secrets.
        ConcurrentLruCache<String, Mac> keyed =
                new ConcurrentLruCache<>(256, secret -> keyed(jcaName, keyOf.apply(secret)));
        return (content, secret) -> {
            Mac mac;
            try {
                mac = (Mac) keyed.get(secret).clone();
            } catch (CloneNotSupportedException providerCannot) {
                mac = keyed(jcaName, keyOf.apply(secret));
            }
            content.forEach(mac::update);
            return mac.doFinal();
        };
    }

    private static Mac keyed(String jcaName, byte[] key) {
        try {
            Mac mac = Mac.getInstance(jcaName);
            mac.init(new SecretKeySpec(key, jcaName));
            return mac;
        } catch (GeneralSecurityException e) {
            throw new IllegalArgumentException("This JDK can't use it with " + jcaName, e);
        }
    }

    @Override
    default boolean verifies(List<byte[]> content, List<byte[]> signatures, String secret)
            throws GeneralSecurityException {
        byte[] expected = sign(content, secret);
        // Its time depends on the first argument's length, which must not be a token's.
        return signatures.stream().anyMatch(given -> MessageDigest.isEqual(given, expected));
    }
}
