package dev.eda.webhooks.verify;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.List;
import java.util.function.Function;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** Algorithms in which the receiver computes the signature itself, and compares. */
@FunctionalInterface
public interface SharedSecret extends Algorithm {

    /** The "signature" is the secret. */
    SharedSecret TOKEN = (content, secret) -> secret.getBytes(UTF_8);

    /** Standard Webhooks' HMAC, whose key is the Base64 after {@code whsec_}. */
    SharedSecret WHSEC = hmac(
            "HmacSHA256",
            secret -> Encoding.BASE64
                    .decode(secret.startsWith("whsec_") ? secret.substring("whsec_".length()) : secret)
                    .filter(key -> key.length > 0)
                    .orElseThrow(() -> new IllegalArgumentException("Use whsec_ followed by Base64")));

    /** An HMAC whose key is the secret's text. */
    static SharedSecret hmac(String jcaName) {
        return hmac(jcaName, secret -> secret.getBytes(UTF_8));
    }

    private static SharedSecret hmac(String jcaName, Function<String, byte[]> keyOf) {
        return (content, secret) -> {
            Mac mac = Mac.getInstance(jcaName);
            mac.init(new SecretKeySpec(keyOf.apply(secret), jcaName));
            content.forEach(mac::update);
            return mac.doFinal();
        };
    }

    @Override
    default boolean verifies(List<byte[]> content, List<byte[]> signatures, String secret)
            throws GeneralSecurityException {
        byte[] expected = sign(content, secret);
        // The time taken depends on the first argument's length, so that must not be the secret one.
        return signatures.stream().anyMatch(given -> MessageDigest.isEqual(given, expected));
    }
}
