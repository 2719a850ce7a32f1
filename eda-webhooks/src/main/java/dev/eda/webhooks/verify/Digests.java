package dev.eda.webhooks.verify;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;

/** SHA-256, for body hashes and receipts. */
public final class Digests {

    private Digests() {}

    public static byte[] sha256(List<byte[]> parts) {
        try {
            MessageDigest digest = MessageDigest.getInstance("SHA-256");
            parts.forEach(digest::update);
            return digest.digest();
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JDK has SHA-256", e);
        }
    }

    /** 128 bits as 22 characters, from texts that are kept apart by their lengths. */
    public static String name(String... texts) {
        List<byte[]> parts = Arrays.stream(texts)
                .map(text -> (text.length() + ":" + text).getBytes(UTF_8))
                .toList();
        return Base64.getUrlEncoder().withoutPadding().encodeToString(Arrays.copyOf(sha256(parts), 16));
    }
}
